#include "result/memory.h"

#include <math.h>

#include "result/read.h"

#define FIELDS(name)                                                                               \
    name, name "_bytes", name "_least_bytes", name "_processes", name "_is_a_bound",               \
        name "_ratio", name "_verdict"

const memory_measure memory_measures[MEMORY_MEASURES] = {
    [MEMORY_PEAK] = {FIELDS("peak"), "peak_live_bytes"},
    [MEMORY_RESIDENT] = {FIELDS("resident"), "live_bytes"},
};

bool memory_note(json_t *variant, const memory_measure *measure, double bytes) {
    if (bytes <= 0)
        return false;
    double before = get_number(variant, measure->most);
    set_integer(variant, measure->most, fmax(bytes, before));
    set_integer(variant, measure->least, fmin(bytes, get_number(variant, measure->least)));
    set_integer(variant, measure->processes, 1 + fmax(get_number(variant, measure->processes), 0));
    return !(bytes <= before);
}

bool get_footprint(footprint *found, const json_t *variant, const memory_measure *measure) {
    *found = (footprint){get_number(variant, measure->least), get_number(variant, measure->most)};
    return get_number(variant, measure->processes) >= FOOTPRINT_PROCESSES_MIN &&
           !get_flag(variant, measure->is_a_bound) && is_sane_figure(found->least) &&
           is_sane_figure(found->most) && found->least <= found->most;
}

double memory_ratio(const json_t *entry, const json_t *variant, const memory_measure *measure) {
    const json_t *baseline = case_baseline(entry);
    double ratio = get_number(variant, measure->most) / get_number(baseline, measure->most);
    return variant == baseline || get_flag(variant, measure->is_a_bound) ||
                   get_flag(baseline, measure->is_a_bound) || !is_sane_figure(ratio)
               ? NAN
               : ratio;
}

static void conclude(json_t *entry, json_t *variant, const memory_measure *measure) {
    const json_t *baseline = case_baseline(entry);
    footprint ours, theirs;
    set_number(variant, measure->ratio, memory_ratio(entry, variant, measure));
    if (!get_footprint(&ours, variant, measure) || !get_footprint(&theirs, baseline, measure))
        return;
    set_text(variant, measure->verdict,
             variant == baseline
                 ? verdict_name(VERDICT_BASELINE)
                 : footprint_verdict_name(footprint_judge(ours, theirs, FOOTPRINT_MARGIN)));
    set_number(entry, "memory_margin", FOOTPRINT_MARGIN);
    set_integer(entry, "memory_margin_bytes", FOOTPRINT_MARGIN_BYTES);
}

void memory_conclude(json_t *entry) {
    FOR_EACH (variant, entry, "variants") {
        FOR_EACH_MEASURE (measure)
            conclude(entry, variant, measure);
    }
}

bool has_rested(const json_t *variant) {
    return is_sane_figure(get_number(variant, memory_measures[MEMORY_RESIDENT].most));
}

const json_t *case_rested(const json_t *entry) {
    FOR_EACH (variant, entry, "variants") {
        if (has_rested(variant))
            return variant;
    }
    return NULL;
}
