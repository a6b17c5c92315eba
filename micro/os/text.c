#include "os/text.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/check.h"
#include "base/numbers.h"

typedef struct {
    void *block;
    GDestroyNotify release;
} owned;

static GArray *arena;

size_t arena_mark(void) {
    if (!arena)
        arena = g_array_new(false, false, sizeof(owned));
    return arena->len;
}

void *arena_own(void *block, GDestroyNotify release) {
    arena_mark();
    g_array_append_val(arena, ((owned){block, release}));
    return block;
}

void arena_release(size_t mark) {
    while (arena_mark() > mark) {
        owned last = g_array_index(arena, owned, arena->len - 1);
        g_array_set_size(arena, arena->len - 1);
        last.release(last.block);
    }
}

void *arena_alloc(size_t count, size_t size) {
    return arena_own(g_malloc0_n(count + !count, size), g_free);
}

char *text_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return arena_own(text, g_free);
}

void text_list_add(text_list *list, const char *text) {
    if ((list->count & (list->count - 1)) == 0) {
        char **larger = arena_alloc(2 * list->count + 2, sizeof *larger);
        for (size_t i = 0; i < list->count; i++)
            larger[i] = list->items[i];
        list->items = larger;
    }
    list->items[list->count++] = text_format("%s", text);
}

void text_list_extend(text_list *list, const text_list *more) {
    for (size_t i = 0; i < more->count; i++)
        text_list_add(list, more->items[i]);
}

bool text_list_has(const text_list *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

bool text_list_add_new(text_list *list, const char *text) {
    if (text_list_has(list, text))
        return false;
    text_list_add(list, text);
    return true;
}

text_list text_split(const char *text, char separator) {
    text_list parts = {0};
    for (const char *end;; text = end + 1) {
        end = strchrnul(text, separator);
        text_list_add(&parts, text_format("%.*s", (int)(end - text), text));
        if (!*end)
            return parts;
    }
}

char *text_join(const text_list *list, const char *separator) {
    GString *joined = g_string_new("");
    for (size_t i = 0; i < list->count; i++)
        g_string_append(g_string_append(joined, i ? separator : ""), list->items[i]);
    return arena_own(g_string_free(joined, false), g_free);
}

char *text_sha256(const char *text) {
    return arena_own(g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1), g_free);
}

static void release_table(void *table) {
    g_hash_table_unref(table);
}

GHashTable *text_table(void) {
    return arena_own(g_hash_table_new(g_str_hash, g_str_equal), release_table);
}

static bool is_of_a_word(char letter) {
    return isalnum((uint8_t)letter) || letter == '_';
}

bool text_has_word(const char *bytes, size_t size, const char *word) {
    const char *end = bytes + size;
    size_t length = strlen(word);
    for (const char *at = bytes; (at = memmem(at, (size_t)(end - at), word, length)); at += length)
        if ((at == bytes || !is_of_a_word(at[-1])) &&
            (at + length == end || !is_of_a_word(at[length])))
            return true;
    return false;
}

char *text_replace(const char *text, char letter, const char *replacement) {
    text_list parts = text_split(text, letter);
    return text_join(&parts, replacement);
}

static char *escape(const char *bytes, size_t size, bool controls_too) {
    GString *text = g_string_new("");
    for (const char *end = bytes + size; bytes < end;) {
        gunichar code = g_utf8_get_char_validated(bytes, end - bytes);
        // The last two ranges break lines or turn the direction of the text after them.
        bool control = (g_unichar_iscntrl(code) && code != '\t') ||
                       (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
        if (code == 0 || !g_unichar_validate(code) || (controls_too && control)) {
            g_string_append_printf(text, "\\x%02x", (uint8_t)*bytes++);
        } else {
            g_string_append_unichar(text, code);
            bytes = g_utf8_next_char(bytes);
        }
    }
    return arena_own(g_string_free(text, false), g_free);
}

char *text_as_utf8(const char *bytes, size_t length) {
    return escape(bytes, length, false);
}

char *text_printable(const char *text) {
    return escape(text, strlen(text), true);
}

char *text_shell_word(const char *text) {
    bool plain = *text != '\0';
    for (const char *letter = text; *letter; letter++)
        plain &= isalnum((uint8_t)*letter) || strchr("_-./:=,+@", *letter);
    return arena_own(plain ? g_strdup(text) : g_shell_quote(text), g_free);
}

// In insertions, deletions, replacements and swaps of neighbours, ignoring case.
static size_t edit_distance(const char *a, const char *b) {
    size_t height = strnlen(a, 256) + 1, width = strlen(b) + 1,
           *table = calloc(height * width, sizeof *table);
    CHECK(table);
    for (size_t i = 0; i < height; i++) {
        for (size_t j = 0; j < width; j++) {
            size_t *here = &table[i * width + j];
            *here = i + j;
            if (i == 0 || j == 0)
                continue;
            size_t replace = *(here - width - 1) + (strncasecmp(&a[i - 1], &b[j - 1], 1) != 0);
            *here = min_size(replace, min_size(here[-1], *(here - width)) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                *here = min_size(*here, *(here - 2 * width - 2) + 1);
        }
    }
    size_t distance = table[height * width - 1];
    free(table);
    return distance;
}

char *text_suggest(const char *wrong, const text_list *valid) {
    text_list nearest = {0}, distinct = {0};
    size_t least = strlen(wrong) / 4 + 1 + (strlen(wrong) > 3);
    for (size_t i = 0; i < valid->count; i++) {
        const char *name = valid->items[i];
        if (!text_list_add_new(&distinct, name))
            continue;
        size_t distance = strlen(wrong) > 2 && strstr(name, wrong) ? 1 : edit_distance(wrong, name);
        if (distance < least)
            nearest = (text_list){0};
        if (distance <= least)
            text_list_add(&nearest, name);
        least = min_size(least, distance);
    }
    if (nearest.count > 0)
        return text_format("did you mean %s?", text_join(&nearest, " or "));
    return distinct.count ? text_format("choose from %s", text_join(&distinct, ", "))
                          : text_format("there are none");
}

text_list text_nearest(const char *wrong, const text_list *valid, size_t most) {
    size_t *distances = arena_alloc(valid->count, sizeof *distances);
    for (size_t i = 0; i < valid->count; i++) {
        // Letters that a name has beyond what was typed count for little.
        size_t beyond = max_size(strlen(valid->items[i]), strlen(wrong)) - strlen(wrong);
        size_t edits = edit_distance(wrong, valid->items[i]);
        distances[i] = 4 * (edits - min_size(beyond, edits)) + beyond;
    }
    text_list nearest = {0};
    for (size_t taken = 0; taken < valid->count && nearest.count < most; taken++) {
        size_t best = 0;
        for (size_t i = 1; i < valid->count; i++)
            best = distances[i] < distances[best] ? i : best;
        distances[best] = SIZE_MAX;
        text_list_add_new(&nearest, valid->items[best]);
    }
    return nearest;
}
