// What a whole program printed: its phases, and whether the rest is what another printed.
#pragma once

#include "harness/phases.h"

typedef struct {
    figures phases;
    uint64_t digest;        // of the lines that are not phases
    size_t lines;           // likewise
    const char *difference; // from the expected lines, or NULL
} output_summary;

// Adds to the summary's phases, and sets the rest of it. `expected` is a file to compare the
// lines with, whose phases are left out too, or NULL.
status output_read(output_summary *summary, phase_reader *reader, const char *path,
                   const char *expected, reason *why);

// The last few kilobytes, as UTF-8, or NULL if it is empty.
const char *output_tail(const char *path);
