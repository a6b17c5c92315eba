// Puts the result file, and what is made from it, on disk.
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/status.h"

bool results_path_is_stdout(const char *path);
// Whether the path is stdout, a pipe or a device, which can be written only once.
bool results_path_is_stream(const char *path);

typedef void result_writer(FILE *out, const json_t *results);
result_writer write_json;

// A regular file is replaced whole or not at all.
status text_save(const char *text, const char *path, reason *why);
status written_save(result_writer *write, const json_t *results, const char *path, reason *why);
status results_save(const json_t *results, const char *path, reason *why);
