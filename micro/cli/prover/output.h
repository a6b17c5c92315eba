// A command's files, which appear all together and whole, or not at all.
#pragma once

#include "base/status.h"
#include "harness/text.h"

// Finds what would stop the operands from `first_output` on from being written, before any work is
// done. That includes one that is also an input or another output.
status outputs_check(const text_list *operands, size_t first_output, reason *why);

typedef struct {
    const char *path;
    const void *bytes; // NULL if there was no memory to make them
    size_t size;
} output_file;

output_file output_text(const char *path, const char *text);
status outputs_write(const output_file *files, size_t count, reason *why);
