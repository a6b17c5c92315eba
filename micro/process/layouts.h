// Object files that stand for libraries. assay links such an object itself, so it can put the code
// somewhere else for every generation of workers, and a lucky place counts for nothing.
#pragma once

#include <stdint.h>

#include "os/binary.h"

// Opens a library as binary_open does. If it is an object, this also links it.
status layout_open(const binary **file, const char *path, reason *why);
// Whether it is such an object. It may be NULL.
bool layout_varies(const binary *file);
// The path to load it from, which is its own unless it is an object.
const char *layout_path(const binary *file);
// The reverse.
const char *layout_source(const char *loaded);

// Links an object again, with gaps between its functions that the seed chooses. 0 leaves none. A
// process that has loaded it keeps what it has. Any other file, or NULL, is left alone.
status layout_renew(const binary *file, uint64_t seed, reason *why);
// Removes what was linked.
void layouts_close(void);
