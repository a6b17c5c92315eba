#include "plan/baseline.h"

#include <string.h>

static status pair_with_build(case_plan *race, text_list *warnings, const variant_plan *own,
                              const char *path, reason *why) {
    const case_info *cases;
    if (!race->library || variant_file(own))
        return FAIL(why, STATUS_BAD_INPUT,
                    "--baseline is for the named variants of a case from --load, and %s of %s is "
                    "not one",
                    own->name, race->declared->name);
    if (catalog_of_build(&cases, path, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    const case_info *earlier = cases_find(cases, race->declared->name);
    race->variants = own;
    race->variant_count = 1;
    if (!earlier || !variant_find(earlier->variants, own->declared->name)) {
        text_list_add_new(warnings, text_format("%s has no %s in %s, so that runs alone", path,
                                                own->declared->name, race->declared->name));
        return STATUS_OK;
    }
    variant_plan *pair = arena_alloc(2, sizeof *pair);
    if (variant_read(pair, race->declared,
                     text_format("%s:" BUILD_VARIANT_SWITCH "=%s", path, own->name),
                     why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    pair[0].label = text_format("%s@%s", own->name, strrchr(path, '/') + 1);
    pair[1] = *own;
    race->variants = pair;
    race->variant_count = 2;
    if (binary_equal(pair->build, race->library))
        text_list_add_new(warnings,
                          text_format("%s and %s have identical bytes", path, race->library->path));
    return STATUS_OK;
}

status plan_against_build(plan *made, const char *path, reason *why) {
    g_autoptr(GArray) races = g_array_new(false, false, sizeof(case_plan));
    path = strchr(path, '/') ? path : text_format("./%s", path);
    for (const case_plan *one = made->cases; one < made->cases + made->case_count; one++) {
        for (size_t i = 0; i < one->variant_count; i++) {
            case_plan race = *one;
            if (pair_with_build(&race, &made->warnings, &one->variants[i], path, why) != STATUS_OK)
                return STATUS_BAD_INPUT;
            g_array_append_val(races, race);
        }
    }
    made->cases = arena_own(g_array_steal(races, &made->case_count), g_free);
    return STATUS_OK;
}
