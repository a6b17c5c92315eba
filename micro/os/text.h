// Strings and memory for the parent process. What these return lasts until it exits.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/compiler.h"

// Zeroed. Aborts if there is no memory.
__attribute__((returns_nonnull)) void *arena_alloc(size_t count, size_t size);
// Hands the arena a block from elsewhere, which may be NULL, and gives it back.
void *arena_own(void *block, GDestroyNotify release);
// For work that is repeated without end: frees all that the arena has got since the mark.
size_t arena_mark(void);
void arena_release(size_t mark);

PRINTF_LIKE(1) __attribute__((returns_nonnull)) char *text_format(const char *format, ...);

typedef struct {
    char **items; // and then NULL, once there is one
    size_t count;
} text_list;

void text_list_add(text_list *list, const char *text);
void text_list_extend(text_list *list, const text_list *more);
bool text_list_has(const text_list *list, const char *text);
// Unless it is there already. Gives whether it was added.
bool text_list_add_new(text_list *list, const char *text);
// Empty parts are kept.
text_list text_split(const char *text, char separator);
char *text_join(const text_list *list, const char *separator);
// Whether the bytes hold it with no letter, digit or underscore on either side.
bool text_has_word(const char *bytes, size_t size, const char *word);
// With every `letter` replaced.
char *text_replace(const char *text, char letter, const char *replacement);

// As 64 hex digits.
char *text_sha256(const char *text);
// The arena owns it. Its keys and values are pointers that it does not own.
GHashTable *text_table(void);

// Writes bytes that are not UTF-8 as \xNN.
char *text_as_utf8(const char *bytes, size_t length);
// Does the same to control characters, so that a terminal only shows them.
char *text_printable(const char *text);
// As one word of a shell command.
char *text_shell_word(const char *text);

// "did you mean ...?" with the closest of `valid`, or all of them if none is close.
char *text_suggest(const char *wrong, const text_list *valid);
// The closest few, closest first, for a list that is too long to offer whole.
text_list text_nearest(const char *wrong, const text_list *valid, size_t most);
