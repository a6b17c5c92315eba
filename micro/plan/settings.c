#include "plan/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "os/binary.h"
#include "os/text.h"

static bool takes_numbers(const assay_option *option) {
    return option->min != 0 || option->max != 0;
}

char *option_range(const assay_option *option) {
    text_list kinds = option->words ? text_split(option->words, '|') : (text_list){0};
    if (takes_numbers(option))
        text_list_add(&kinds, text_format("%" PRId64 " to %" PRId64, option->min, option->max));
    if (option->kind == ASSAY_FILE || option->kind == ASSAY_MALLOC)
        text_list_add(&kinds, option->kind == ASSAY_FILE ? "a file's path" : "./PATH.so");
    if (option->kind == ASSAY_TEXT)
        text_list_add(&kinds, "text");
    return text_join(&kinds, " or ");
}

status option_validate(const assay_option *option, const char *text, reason *why) {
    int64_t number;
    if (option->kind == ASSAY_FILE && *text && access(path_in_use(text), R_OK) != 0)
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", text, strerror(errno));
    if (option_is_verbatim(option) || (!*text && option->fallback && !*option->fallback) ||
        (option->kind == ASSAY_MALLOC && strchr(text, '/')))
        return STATUS_OK;
    if (option_word(option, text) >= 0 || (takes_numbers(option) && option_number(&number, text) &&
                                           number >= option->min && number <= option->max))
        return STATUS_OK;
    return FAIL(why, STATUS_BAD_INPUT, "%s takes %s, not '%s'", option->name, option_range(option),
                text);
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

status split_assignment(char **name, const char **value, const char *written, reason *why) {
    const char *equals = strchr(written, '=');
    if (!equals || equals == written)
        return FAIL(why, STATUS_BAD_INPUT, "'%s' is not of the form NAME=VALUE", written);
    *name = text_format("%.*s", (int)(equals - written), written);
    *value = equals + 1;
    return STATUS_OK;
}
