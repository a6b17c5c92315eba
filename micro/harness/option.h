// The values that parameters and switches take.
#pragma once

#include "assay.h"
#include "base/status.h"

enum { NAME_SIZE = 64, VALUE_SIZE = 1024, SETTINGS_MAX = 24 };

typedef struct {
    char name[NAME_SIZE], value[VALUE_SIZE];
} setting;

typedef struct {
    size_t count;
    setting items[SETTINGS_MAX];
} settings;

// These four never call malloc. `options` may be NULL.
const assay_option *option_find(const assay_option *options, const char *name);
// The place of `text` among the option's words, or -1.
int option_word(const assay_option *option, const char *text);
// Decimal digits, perhaps after a minus sign, and nothing else.
bool option_number(int64_t *number, const char *text);
const char *settings_get(const settings *list, const char *name);

// What the option takes, such as "auto, or 4 to 22".
char *option_range(const assay_option *option);
status option_validate(const assay_option *option, const char *text, reason *why);

// Replaces an earlier value of that name.
status settings_put(settings *list, const char *name, const char *value, reason *why);
