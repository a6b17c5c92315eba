#include <math.h>

#include "report/export.h"
#include "result/profile.h"

static void put_stacks(FILE *out, const char *root, json_t *stacks) {
    const char *stack;
    json_t *ns;
    json_object_foreach (stacks, stack, ns) {
        // Viewers take whole numbers, and a unit may last under a nanosecond.
        double picoseconds = round(1000 * json_number_value(ns));
        if (picoseconds > 0)
            fprintf(out, "%s;%s %.0f\n", root, text_printable(stack), picoseconds);
    }
}

void write_folded(FILE *out, const json_t *results) {
    FOR_EACH (entry, results, "cases") {
        FOR_EACH (variant, entry, "variants") {
            const char *function,
                *root = text_format(FOLDED_START "%s;%s", profile_frame(case_title(entry)),
                                    profile_frame(variant_label(entry, variant_place)));
            json_t *stacks;
            json_object_foreach (json_object_get(variant, "stacks"), function, stacks)
                put_stacks(out, root, stacks);
        }
    }
}
