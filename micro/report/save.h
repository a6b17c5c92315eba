// Puts the result file on disk.
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/status.h"

bool results_path_is_stdout(const char *path);
// Whether the path is stdout, a pipe or a device, which can be written only once.
bool results_path_is_stream(const char *path);

// A regular file is replaced whole or not at all.
status results_save(const json_t *results, const char *path, reason *why);
