// The small text files of /proc and /sys. Nothing here calls malloc.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Longer lines are cut.
enum { KERNEL_LINE_SIZE = 8192 };

// Calls `wanted` with each line, less its newline, until it gives true. Gives whether it did.
bool kernel_file_find(const char *path, bool wanted(char *line, void *context), void *context);

// The value on the first line of the form "name: value" or "name value". An empty name stands for
// the whole first line. The value is "" if there is no such line or file.
void kernel_file_field(char value[KERNEL_LINE_SIZE], const char *path, const char *name);

// Such a value as a number, in bytes if it is in kB.
size_t kernel_file_number(const char *path, const char *name, size_t otherwise);
