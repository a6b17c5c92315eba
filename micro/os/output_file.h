// The one rule for every file that the user asks assay to write. It is replaced only when the new
// one is whole, never if it is an input, and never if it holds something of another kind.
#pragma once

#include <stdbool.h>

#include "base/status.h"
#include "os/text.h"

// Added to a file's name for what an unfinished run made, which must not replace a whole one.
#define PARTIAL_ENDING ".partial"

typedef struct {
    const char *noun;                // such as "a result file"
    bool (*holds)(const char *path); // asked only of a regular file that is not empty
} output_kind;

// For a kind that its first bytes tell.
bool file_starts_with(const char *path, const char *start);

typedef struct {
    const char *path;
    const output_kind *kind;
    const void *bytes; // NULL if there was no memory to make them
    size_t size;
} output_file;

bool output_is_stdout(const char *path);
// Whether the path is stdout, a pipe or a device, which can be written only once.
bool output_is_stream(const char *path);
// Whether there is something at the path that writing would replace.
bool output_has_content(const char *path);

// Finds what would stop the files from being written, before any work is done.
status outputs_check(const output_file *files, size_t count, const text_list *inputs, reason *why);

// A program's inputs cannot all be told from its words, so a file can be watched while it runs.
void output_watch(const char *path);
// The watched file's path if anything has opened it since the last call, or else NULL.
const char *output_opened_meanwhile(void);

enum { OUTPUTS_MAX = 2 };
// Regular files are replaced all together and whole, or not at all.
status outputs_write(const output_file *files, size_t count, reason *why);
output_file output_text(const char *path, const output_kind *kind, const char *text);

// For one too large to be made in memory: a folder in which to make it, for the caller to remove.
status output_draft_folder(const char **folder, const char *path, reason *why);
status output_replace(const output_file *file, const char *draft, reason *why);
