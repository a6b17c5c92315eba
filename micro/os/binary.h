// The programs and libraries that are measured, known by their bytes.
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

#include "base/status.h"

enum { SHA256_HEX_SIZE = 65 };

typedef struct binary {
    const char *path;
    char sha256[SHA256_HEX_SIZE];
    struct stat when_hashed;
    const struct binary *earlier;
} binary;

// From now on the copy is read wherever the user named `given`, as on a cluster's node.
void path_substitute(const char *given, const char *copy);
// From the one to the other. A path with no substitute stays as it is.
const char *path_in_use(const char *given);
const char *path_as_given(const char *copy);

// Hashes a regular file, once for each path.
status binary_open(const binary **file, const char *path, reason *why);
// For one that may have been rebuilt since.
status binary_open_anew(const binary **file, const char *path, reason *why);
// Whether the path no longer leads to the bytes that were hashed.
bool binary_changed(const binary *file);
// Whether it holds this text and then a NUL, as it does the name of any symbol that it has. That
// tells what a library is for without loading it.
bool binary_mentions(const char *path, const char *text);
// The same for a word of a script or a program.
bool binary_has_word(const char *path, const char *word);
// Whether the library needs AddressSanitizer's runtime, which must be there from a process's start,
// and this build of assay lacks it.
bool binary_needs_sanitizer(const char *path);
// Whether it was compiled with -fsanitize=thread.
bool binary_has_thread_hooks(const char *path);
// Either may be NULL, which equals only NULL.
bool binary_equal(const binary *a, const binary *b);

const char *executable_path(void);
// An absolute `name` stays as it is.
char *beside_executable(const char *name);
// The library of that name beside the executable, or where the system keeps them, or NULL.
// "a|b" takes the first that is there.
char *find_library(const char *names);
// The program of that name on the PATH, or NULL.
char *find_program(const char *name);
