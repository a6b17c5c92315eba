#include "plan/variant.h"

#include <string.h>
#include <unistd.h>

#include "process/layouts.h"

const assay_variant *library_variant(const case_info *declared) {
    for (const assay_variant *variant = declared->variants; variant->name; variant++)
        if (variant->flags & ASSAY_LIBRARY)
            return variant;
    return NULL;
}

// The first that stands for this library, or NULL.
static const assay_variant *exported_variant(const case_info *declared, const char *path) {
    for (const assay_variant *variant = declared->variants; variant->name; variant++)
        if (variant->flags & ASSAY_LIBRARY && binary_mentions(path, variant->name))
            return variant;
    return NULL;
}

static bool is_build(const case_info *declared, const char *path) {
    const case_info *cases;
    // Rust does not end its strings, so such a program is asked.
    if (declared->library && catalog_is_program(path))
        return catalog_of_build(&cases, path, &(reason){""}) == STATUS_OK &&
               cases_find(cases, declared->name);
    return declared->library && binary_mentions(path, "assay_register") &&
           binary_mentions(path, declared->name);
}

// The variant that it stands for, if it is an address, and otherwise NULL.
static const assay_variant *addressed_variant(const case_info *declared, const char *written) {
    const char *colon = strrchr(written, ':');
    struct stat facts;
    const bool is_address =
        g_str_has_prefix(written, "unix:") ||
        (strchr(written, '/') && stat(written, &facts) == 0 && S_ISSOCK(facts.st_mode)) ||
        (colon && colon[1] && !colon[1 + strspn(colon + 1, G_CSET_DIGITS)]);
    for (const assay_variant *variant = declared->variants; variant->name && is_address; variant++)
        if (variant->flags & ASSAY_ADDRESS && variant->switches->name)
            return variant;
    return NULL;
}

variant_fit variant_fits(const case_info *declared, const char *written) {
    if (addressed_variant(declared, written))
        return FITS;
    const char *name = text_split(written, ':').items[0];
    if (!strchr(name, '/')) {
        const assay_variant *variant = variant_find(declared->variants, name);
        return variant && !(variant->flags & ASSAY_LIBRARY) ? FITS : FITS_NOT;
    }
    if (exported_variant(declared, name) || is_build(declared, name))
        return FITS;
    return declared->flags & ASSAY_PRELOADS ? FITS_AS_MALLOC : FITS_NOT;
}

const binary *variant_file(const variant_plan *one) {
    if (one->build || !one->declared)
        return one->build ? one->build : one->preload;
    return one->declared->flags & ASSAY_LIBRARY ? one->module : NULL;
}

bool variant_passes_on(const variant_plan *one, const char *name) {
    if (!one->declared)
        return true;
    return variant_file(one) && !option_find(one->declared->switches, name) &&
           !(one->build && strcmp(name, BUILD_VARIANT_SWITCH) == 0);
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
static const char *choose_malloc(variant_plan *read) {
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
    if (name && !path)
        read->missing = text_format("%s is not installed", text_replace(name, '|', " or "));
    return path;
}

static status find_files(variant_plan *read, reason *why) {
    const char *preload = choose_malloc(read);
    if (preload && layout_open(&read->preload, preload, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    // A module that is not there is for the variant's `open` to explain.
    const char *module = read->declared->module ? beside_executable(read->declared->module) : "";
    return access(module, F_OK) == 0 ? binary_open(&read->module, module, why) : STATUS_OK;
}

text_list variant_names(const case_info *declared) {
    text_list names = {0};
    for (const assay_variant *variant = declared->variants; variant->name; variant++)
        if (!(variant->flags & ASSAY_LIBRARY))
            text_list_add(&names, variant->name);
    return names;
}

static status read_library(variant_plan *read, const case_info *declared, const char *path,
                           reason *why) {
    if (binary_needs_sanitizer(path))
        return FAIL(why, STATUS_BAD_INPUT, "%s " NEEDS_SANITIZER, path);
    if (binary_has_thread_hooks(path))
        return FAIL(
            why, STATUS_BAD_INPUT,
            "%s was compiled with -fsanitize=thread, which only `assay fuzz alloc` can run; "
            "check and time an ordinary build",
            path);
    if ((read->declared = exported_variant(declared, path)))
        return layout_open(&read->module, path, why);
    const char *wanted = settings_get(&read->switches, BUILD_VARIANT_SWITCH);
    if (!is_build(declared, path))
        return layout_open(&read->preload, path, why);
    text_list valid = variant_names(declared);
    if (wanted && !text_list_has(&valid, wanted))
        return FAIL(why, STATUS_BAD_INPUT, "%s has no variant '%s'; %s", declared->name, wanted,
                    text_suggest(wanted, &valid));
    read->declared = wanted ? variant_find(declared->variants, wanted) : declared->variants;
    return layout_open(&read->build, path, why);
}

static text_list environment_of(const variant_plan *one) {
    text_list changes = {0};
    for (const setting *given = one->switches.items;
         given < one->switches.items + one->switches.count; given++)
        if (variant_passes_on(one, given->name))
            text_list_add(&changes, text_format("%s=%s", given->name, given->value));
    // Every declared switch is set, so that none is inherited unseen.
    const char *prefix = one->declared ? one->declared->env_prefix : NULL;
    for (const assay_option *option = prefix ? one->declared->switches : NULL;
         option && option->name; option++) {
        const char *given = settings_get(&one->switches, option->name);
        g_autofree char *name = g_ascii_strup(text_format("%s_%s", prefix, option->name), -1);
        text_list_add(&changes, text_format("%s=%s", name, given ? given : option->fallback));
    }
    return changes;
}

status variant_read(variant_plan *read, const case_info *declared, const char *written,
                    reason *why) {
    const assay_variant *addressed = addressed_variant(declared, written);
    text_list parts = text_split(addressed ? addressed->name : written, ':');
    if (addressed)
        text_list_add(&parts, text_format("%s=%s", addressed->switches->name, written));
    *read = (variant_plan){.name = written,
                           .declared = variant_find(declared->variants, parts.items[0])};
    for (size_t i = 1; i < parts.count; i++) {
        char *name;
        const char *value;
        if (split_assignment(&name, &value, parts.items[i], why) != STATUS_OK ||
            settings_put(&read->switches, name, value, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    if (!read->declared && read_library(read, declared, parts.items[0], why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    for (const setting *given = read->switches.items;
         given < read->switches.items + read->switches.count; given++) {
        if (strcmp(given->name, "LD_PRELOAD") == 0)
            return FAIL(why, STATUS_BAD_INPUT,
                        "LD_PRELOAD cannot be a switch; an allocator's path is a variant itself");
        bool declares = read->declared &&
                        (!variant_file(read) || option_find(read->declared->switches, given->name));
        if (declares &&
            validate_switch(read->declared, given->name, given->value, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    read->environment = environment_of(read);
    return read->declared ? find_files(read, why) : STATUS_OK;
}
