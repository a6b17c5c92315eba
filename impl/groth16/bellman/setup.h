// Makes a .params file from a known trapdoor. Its first bellman_vk_bytes are the .vk.
#pragma once

#include "groth16/bellman/params.h"
#include "groth16/keygen/trapdoor.h"

// The format has no place for a note, so the mark is alpha itself, which spells out that the key is
// unsafe, and a label below BELLMAN_LABELS. It stays with the key through any program.
trapdoor bellman_trapdoor(const scalar_field *field, uint64_t seed, int label);

typedef struct {
    status (*write)(void *context, const void *bytes, size_t size, reason *why);
    void *context;
} byte_sink;

// What bellman_setup allocates, beside a few MiB for each core.
size_t bellman_setup_bytes(const key_size *size, bool on_device);

// Writes the file a piece at a time. The points are made on `device` unless that is NULL.
status bellman_setup(const byte_sink *sink, const constraint_system *system, const trapdoor *secret,
                     const device_table *device, reason *why);
