#include "report/memory/figures.h"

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

// NULL if the file does not say.
static const char *live_sentence(const json_t *variant) {
    double most = get_number(variant, "peak_live_bytes"), left = get_number(variant, "live_bytes");
    return most >= 0 && left >= 0
               ? text_format("%s MiB are live at the peak, and %s MiB at the end. Resident is what "
                             "remains %d s later.",
                             mib(most), mib(left), REST_SECONDS)
               : NULL;
}

static text_list variant_notes(const json_t *variant, const char *usual_live) {
    text_list notes = {0};
    // A user's variants need not all hold the same.
    if (live_sentence(variant) && g_strcmp0(live_sentence(variant), usual_live) != 0)
        text_list_add(&notes, live_sentence(variant));
    FOR_EACH_MEASURE (measure) {
        footprint range;
        if (get_footprint(&range, variant, measure) &&
            footprint_judge(range, range, FOOTPRINT_MARGIN) != FOOTPRINT_SAME)
            text_list_add(&notes, text_format("%s memory varies from %s to %s MiB.", measure->name,
                                              mib(range.least), mib(range.most)));
    }
    double lazy = get_number(variant, "lazy_bytes");
    if (lazy >= FOOTPRINT_MARGIN_BYTES)
        text_list_add(&notes,
                      text_format("%s MiB more are resident, but the kernel may take them at will.",
                                  mib(lazy)));
    return notes;
}

text_list memory_notes(const json_t *entry) {
    text_list notes = {0};
    const char *live = live_sentence(case_rested(entry));
    if (live)
        text_list_add(&notes, live);
    FOR_EACH (variant, entry, "variants") {
        text_list own = has_rested(variant) ? variant_notes(variant, live) : (text_list){0};
        for (size_t i = 0; i < own.count; i++)
            text_list_add(&notes,
                          text_format("%s: %s", variant_named(entry, variant), own.items[i]));
    }
    return notes;
}
