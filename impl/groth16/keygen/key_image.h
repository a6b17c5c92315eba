// A trapdoor's key in one block that may lie at any address, so that processes can map it and prove
// from it where it lies. It has no infinite point but in H, and so is half the size of a .zkey.
#pragma once

#include "groth16/keygen/trapdoor.h"

// Counts the points.
key_size key_image_size(const constraint_system *system, const key_exponents *exponents);
// The matrix C is left out, whatever `size` says.
size_t key_image_bytes(const key_size *size);

// `image` is aligned to 64 bytes. The points are made on `device` unless that is NULL.
status key_image_write(void *image, const key_size *size, const constraint_system *system,
                       const key_exponents *exponents, const trapdoor *secret,
                       const device_table *device, reason *why);

// The key lasts as long as the image, and is not to be freed. `curves` are by curve_id.
proving_key key_image_view(const void *image, const cpu_curve *const *curves);
