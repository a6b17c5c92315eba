// Makes a shape's key from a known trapdoor. Anyone can forge its proofs.
#pragma once

#include "filecoin/prover/key_files.h"
#include "groth16/bellman/setup.h"
#include "prover/device.h"

// Gives STATUS_NO_MEMORY unless filecoin_setup would fit.
status filecoin_setup_check(const keyed_circuit *own, const filecoin_shape *shape,
                            const proving_device *device, reason *why);

// Writes the .params, whose first bellman_vk_bytes are the .vk.
status filecoin_setup(const byte_sink *sink, const keyed_circuit *own, const filecoin_shape *shape,
                      uint64_t seed, const proving_device *device, reason *why);

// Whether the file starts as one of these keys does, for any shape.
bool filecoin_setup_made(const char *path);
