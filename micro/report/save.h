// Puts a command's files on disk: the result file, what is made from it, proofs and keys.
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/status.h"
#include "harness/text.h"

bool results_path_is_stdout(const char *path);
// Whether the path is stdout, a pipe or a device, which can be written only once.
bool results_path_is_stream(const char *path);

// Finds what would stop the operands from `first_output` on from being written, before any work is
// done. That includes one that is also an input or another output.
status outputs_check(const text_list *operands, size_t first_output, reason *why);

typedef struct {
    const char *path;
    const void *bytes; // NULL if there was no memory to make them
    size_t size;
} output_file;

output_file output_text(const char *path, const char *text);
enum { OUTPUTS_MAX = 2 };
// Regular files are replaced all together and whole, or not at all.
status outputs_write(const output_file *files, size_t count, reason *why);

typedef void result_writer(FILE *out, const json_t *results);
result_writer write_json;

// The same for one file.
status text_save(const char *text, const char *path, reason *why);
status written_save(result_writer *write, const json_t *results, const char *path, reason *why);
status results_save(const json_t *results, const char *path, reason *why);
