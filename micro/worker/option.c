#include "worker/option.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

const assay_option *option_find(const assay_option *options, const char *name) {
    for (; options && options->name; options++)
        if (strcmp(options->name, name) == 0)
            return options;
    return NULL;
}

int option_word(const assay_option *option, const char *text) {
    const char *word = option->words;
    for (int place = 0; word; place++) {
        size_t length = strcspn(word, "|");
        if (strlen(text) == length && strncmp(word, text, length) == 0)
            return place;
        word = word[length] ? word + length + 1 : NULL;
    }
    return -1;
}

bool option_number(int64_t *number, const char *text) {
    char *end;
    errno = 0;
    *number = strtoll(text, &end, 10);
    return isdigit((uint8_t)text[text[0] == '-']) && !*end && errno == 0;
}

const char *settings_get(const settings *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return list->items[i].value;
    return NULL;
}

const assay_variant *variant_find(const assay_variant *variants, const char *name) {
    for (; variants->name; variants++)
        if (strcmp(variants->name, name) == 0)
            return variants;
    return NULL;
}
