#include "report/memory.h"

#include "report/summary/outcome.h"

const char *memory_verdict(const json_t *variant, const memory_measure *measure) {
    return text_printable(get_text(variant, measure->verdict));
}

grid memory_table(const json_t *entry) {
    grid table = {"lrrlrrl"};
    if (!case_rested(entry))
        return table;
    grid_add(&table, "variant");
    FOR_EACH_MEASURE (measure) {
        grid_add(&table, "%s MiB", measure->name);
        grid_add(&table, "ratio");
        grid_add(&table, "verdict");
    }
    FOR_EACH (variant, entry, "variants") {
        if (!has_rested(variant))
            continue;
        grid_add(&table, "%s", variant_label(entry, variant_place));
        FOR_EACH_MEASURE (measure) {
            grid_add(&table, "%s", format_peak(get_number(variant, measure->most), false));
            grid_add(&table, "%s", format_factor(memory_ratio(entry, variant, measure)));
            grid_add(&table, "%s", memory_verdict(variant, measure));
        }
    }
    return table;
}

static const char *mib(double bytes) {
    return format_number(bytes / (1 << 20));
}

static const char *live_sentence(const json_t *variant) {
    return text_format("%s MiB are live at the peak, and %s MiB at the end. Resident is what "
                       "remains %d s later.",
                       mib(get_number(variant, "peak_live_bytes")),
                       mib(get_number(variant, "live_bytes")), REST_SECONDS);
}

text_list memory_notes(const json_t *entry) {
    text_list notes = {0};
    FOR_EACH (variant, entry, "variants") {
        if (!has_rested(variant))
            continue;
        const char *name = variant_named(entry, variant);
        // A user's variants need not all hold the same.
        if (notes.count == 0 && get_number(variant, "live_bytes") >= 0)
            text_list_add(&notes, live_sentence(variant));
        else if (notes.count > 0 && !text_list_has(&notes, live_sentence(variant)))
            text_list_add(&notes, text_format("%s: %s", name, live_sentence(variant)));
        footprint range;
        FOR_EACH_MEASURE (measure) {
            if (get_footprint(&range, variant, measure) &&
                footprint_judge(range, range, FOOTPRINT_MARGIN) != FOOTPRINT_SAME)
                text_list_add(&notes,
                              text_format("%s: %s memory varies from %s to %s MiB.", name,
                                          measure->name, mib(range.least), mib(range.most)));
        }
        if (get_number(variant, "lazy_bytes") >= FOOTPRINT_MARGIN_BYTES)
            text_list_add(&notes, text_format("%s: %s MiB more are resident, but the kernel may "
                                              "take them at will.",
                                              name, mib(get_number(variant, "lazy_bytes"))));
    }
    return notes;
}
