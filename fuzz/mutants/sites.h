// The places where a mutant can be made, as libclang finds them.
#pragma once

#include <glib.h>
#include <stdbool.h>

// A mutant evaluates the bytes [start, end) of a file with [cut_start, cut_end) replaced.
typedef struct {
    const char *file, *replacement; // interned
    unsigned line, start, end, cut_start, cut_end;
    bool is_statement; // which is then left out
} site;

// Adds those in the functions of one C file and of its headers, if their paths begin with `folder`.
// A header's sites come again with every file that includes it.
void sites_find(GArray *found, const char *path, const char *folder, const char *const *flags,
                int flag_count);
