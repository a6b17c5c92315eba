#include "harness/contender.h"

#include <string.h>
#include <unistd.h>

static const assay_variant *find_variant(const assay_case *declared, const char *name) {
    for (const assay_variant *variant = declared->variants; variant->name; variant++)
        if (strcmp(variant->name, name) == 0)
            return variant;
    return NULL;
}

bool contender_belongs(const assay_case *declared, const char *written) {
    const char *name = text_split(written, ':').items[0];
    return strchr(name, '/') ? (declared->flags & ASSAY_PRELOADS) != 0
                             : find_variant(declared, name) != NULL;
}

status split_assignment(char **name, const char **value, const char *written, reason *why) {
    const char *equals = strchr(written, '=');
    if (!equals || equals == written)
        return FAIL(why, STATUS_BAD_INPUT, "'%s' is not of the form NAME=VALUE", written);
    *name = text_format("%.*s", (int)(equals - written), written);
    *value = equals + 1;
    return STATUS_OK;
}

static status validate_switch(const assay_variant *variant, const char *name, const char *value,
                              reason *why) {
    const assay_option *option = option_find(variant->switches, name);
    if (option)
        return option_validate(option, value, why);
    text_list valid = {0};
    for (option = variant->switches; option && option->name; option++)
        text_list_add(&valid, option->name);
    return FAIL(why, STATUS_BAD_INPUT, "%s has no switch '%s'; %s", variant->name, name,
                text_suggest(name, &valid));
}

// The path of the malloc that goes under a declared variant, or NULL. One that is not installed
// skips the variant.
static const char *choose_malloc(contender *read) {
    const char *name = read->declared->preload;
    for (const assay_option *option = read->declared->switches; option && option->name; option++) {
        const char *given = settings_get(&read->switches, option->name);
        const char *value = given ? given : option->fallback;
        if (option->kind == ASSAY_MALLOC && strchr(value, '/'))
            return value;
        if (option->kind == ASSAY_MALLOC && strcmp(value, "system") != 0)
            name = text_format("lib%s.so", value);
    }
    const char *path = name ? find_library(name) : NULL;
    if (name && !path) {
        read->gate = GATE_SKIPPED;
        read->reason = text_format("%s is not installed", text_replace(name, '|', " or "));
    }
    return path;
}

static status find_files(contender *read, const char *name, reason *why) {
    if (!read->declared)
        return binary_open(&read->preload, name, why);
    const char *preload = choose_malloc(read);
    if (preload && binary_open(&read->preload, preload, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    // A module that is not there is for the variant's `open` to explain.
    const char *module = read->declared->module ? beside_executable(read->declared->module) : "";
    return access(module, F_OK) == 0 ? binary_open(&read->module, module, why) : STATUS_OK;
}

status contender_read(contender *read, const assay_case *declared, const char *written,
                      reason *why) {
    text_list parts = text_split(written, ':');
    *read = (contender){.name = written, .declared = find_variant(declared, parts.items[0])};
    for (size_t i = 1; i < parts.count; i++) {
        char *name;
        const char *value;
        if (split_assignment(&name, &value, parts.items[i], why) != STATUS_OK ||
            (read->declared && validate_switch(read->declared, name, value, why) != STATUS_OK) ||
            settings_put(&read->switches, name, value, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    return find_files(read, parts.items[0], why);
}
