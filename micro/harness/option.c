#include "harness/option.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "harness/text.h"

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

static bool takes_numbers(const assay_option *option) {
    return option->min != 0 || option->max != 0;
}

char *option_range(const assay_option *option) {
    text_list kinds = option->words ? text_split(option->words, '|') : (text_list){0};
    if (takes_numbers(option))
        text_list_add(&kinds, text_format("%" PRId64 " to %" PRId64, option->min, option->max));
    if (option->kind == ASSAY_FILE || option->kind == ASSAY_MALLOC)
        text_list_add(&kinds, option->kind == ASSAY_FILE ? "a file's path" : "./PATH.so");
    return text_join(&kinds, " or ");
}

status option_validate(const assay_option *option, const char *text, reason *why) {
    int64_t number;
    if (option->kind == ASSAY_FILE && *text && access(text, R_OK) != 0)
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", text, strerror(errno));
    if (option->kind == ASSAY_FILE || (option->kind == ASSAY_MALLOC && strchr(text, '/')))
        return STATUS_OK;
    if (option_word(option, text) >= 0 || (takes_numbers(option) && option_number(&number, text) &&
                                           number >= option->min && number <= option->max))
        return STATUS_OK;
    return FAIL(why, STATUS_BAD_INPUT, "%s takes %s, not '%s'", option->name, option_range(option),
                text);
}

const char *settings_get(const settings *list, const char *name) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return list->items[i].value;
    return NULL;
}

status settings_put(settings *list, const char *name, const char *value, reason *why) {
    if (strlen(name) >= NAME_SIZE || strlen(value) >= VALUE_SIZE)
        return FAIL(why, STATUS_BAD_INPUT,
                    "'%.40s' is too long: a name has at most %d bytes and a value %d", name,
                    NAME_SIZE - 1, VALUE_SIZE - 1);
    size_t at = 0;
    while (at < list->count && strcmp(list->items[at].name, name) != 0)
        at++;
    if (at == SETTINGS_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "there may be at most %d parameters or switches",
                    SETTINGS_MAX);
    list->count += at == list->count;
    snprintf(list->items[at].name, NAME_SIZE, "%s", name);
    snprintf(list->items[at].value, VALUE_SIZE, "%s", value);
    return STATUS_OK;
}
