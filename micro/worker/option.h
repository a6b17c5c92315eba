// The values that parameters and switches take.
#pragma once

#include "assay.h"

enum { NAME_SIZE = 64, VALUE_SIZE = 1024, SETTINGS_MAX = 24 };

typedef struct {
    char name[NAME_SIZE], value[VALUE_SIZE];
} setting;

typedef struct {
    size_t count;
    setting items[SETTINGS_MAX];
} settings;

// `options` may be NULL.
const assay_option *option_find(const assay_option *options, const char *name);
// The place of `text` among the option's words, or -1.
int option_word(const assay_option *option, const char *text);
// Decimal digits, perhaps after a minus sign, and nothing else.
bool option_number(int64_t *number, const char *text);
const char *settings_get(const settings *list, const char *name);
// NULL if there is none of that name.
const assay_variant *variant_find(const assay_variant *variants, const char *name);

// Its value is never a number or a list, whatever it looks like.
static inline bool option_is_verbatim(const assay_option *option) {
    return option->kind == ASSAY_FILE || option->kind == ASSAY_TEXT;
}
