// What a whole program printed: its phases, and whether the rest is what another printed. Files of
// any size are read in constant memory.
#pragma once

#include "run/programs/phases.h"

// Adds the file's phases to `phases`. Unless `digest` is NULL, it gets the fingerprint of the rest.
status output_read(readings *phases, uint64_t *digest, phase_reader *reader, const char *path,
                   reason *why);

// Likewise adds its phases, and compares the rest with that of the file `expected`. `difference`
// then quotes the first line that differs, or is NULL.
status output_compare(readings *phases, const char **difference, phase_reader *reader,
                      const char *path, const char *expected, reason *why);

// The first line that holds the text, or NULL.
const char *output_line_with(const char *path, const char *text);

// The last few kilobytes, as UTF-8, or NULL if it is empty.
const char *output_tail(const char *path);
