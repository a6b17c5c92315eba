// A temporary folder for the files of one input. Any failure aborts.
#pragma once

#include <limits.h>
#include <stddef.h>

#include "base/compiler.h"

typedef struct {
    char text[PATH_MAX];
} scratch_name;

// Gives the folder's path.
const char *scratch_open(void);
// Removes it, with all that it holds.
void scratch_close(void);

scratch_name scratch_path(const char *name);
// These make the folders in `name` too, and give the whole path.
scratch_name scratch_put(const char *name, const void *bytes, size_t size);
PRINTF_LIKE(2) scratch_name scratch_print(const char *name, const char *format, ...);
