#include "study/comparison.h"

#include <math.h>
#include <string.h>

// A run may spend most of its time in a state that the other only visits, so their tails are
// compared.
static const double TAIL = 0.1;
// Some code suffers far more from a busy machine than the reference loop does.
static const double DRIFT_SENSITIVITY = 2.5;
enum { UNMATCHED_SHOWN = 6 };

// Its own, where `ns_per_unit` also moves with the baseline's stalls. In early files they are one.
static double median_of(const json_t *variant) {
    double median = get_number(variant, "median_ns_per_unit");
    return is_timed(variant) && is_sane_figure(median) ? median
                                                       : get_number(variant, "ns_per_unit");
}

// Its samples' fast and slow ends, as shares of its time.
static interval spread_of(const json_t *variant) {
    size_t count = json_array_size(json_object_get(variant, "samples"));
    if (count == 0)
        return (interval){1, 1, 1};
    double *samples = get_samples(variant), fast = stats_quantile(samples, count, TAIL);
    double middle = fmin(fmax(median_of(variant), samples[0]), samples[count - 1]);
    return (interval){1, fmin(fast / middle, 1),
                      fmax(stats_quantile(samples, count, 1 - TAIL) / middle, 1)};
}

static const char *hashes_of(const json_t *variant) {
    text_list hashes = {0};
    FOR_EACH (file, variant, "binaries")
        text_list_add(&hashes, get_text(file, "sha256"));
    return text_join(&hashes, " ");
}

static change_kind kind_of(interval ratio, double threshold) {
    if (ratio.low > 1 + threshold)
        return CHANGE_REGRESSION;
    if (ratio.high < 1 / (1 + threshold))
        return CHANGE_IMPROVEMENT;
    return ratio.high <= 1 + threshold && ratio.low >= 1 / (1 + threshold) ? CHANGE_WITHIN
                                                                           : CHANGE_UNSURE;
}

typedef struct {
    const json_t *old, *new;
} counterparts;

static void judge_time(change_row *row, counterparts cases, counterparts variants,
                       double threshold) {
    bool rebuilt = strcmp(hashes_of(variants.old), hashes_of(variants.new)) != 0;
    double value = row->new_figure / row->old_figure, layout = 1 + (rebuilt ? LAYOUT_EFFECT : 0);
    interval old = spread_of(variants.old), new = spread_of(variants.new);
    row->ratio =
        (interval){value, value * new.low / old.high / layout, value *new.high / old.low *layout};
    double drift =
        get_number(variants.new, "yardstick_ns") / get_number(variants.old, "yardstick_ns");
    drift = isfinite(drift) && drift > 0 ? pow(drift, DRIFT_SENSITIVITY) : 1;
    row->ratio.low /= fmax(drift, 1);
    row->ratio.high /= fmin(drift, 1);
    row->drift = pow(drift, 1 / DRIFT_SENSITIVITY);
    row->kind = kind_of(row->ratio, threshold);

    interval before, after;
    row->has_paired =
        get_interval(&before, variants.old, "ratio") &&
        get_interval(&after, variants.new, "ratio") && before.low > 0 &&
        has_text(case_baseline(cases.old), "name", get_text(case_baseline(cases.new), "name"));
    if (!row->has_paired)
        return;
    row->paired = ratio_product(after, ratio_inverse(before));
    // The machine's drift cancels in this one, but it also moves when only the baseline does.
    if (row->kind == CHANGE_UNSURE && value / fmax(row->drift, 1) > 1 + threshold &&
        row->paired.low > 1 + threshold)
        row->kind = CHANGE_REGRESSION;
}

static void add_row(comparison *found, change_row row) {
    found->rows[found->count++] = row;
    found->tally[row.kind]++;
}

// Only what was measured after one iteration: a timed worker's peak depends on how far it got.
static void compare_memory(comparison *found, change_row row, counterparts variants) {
    static const change_kind kinds[] = {[FOOTPRINT_SMALLER] = CHANGE_IMPROVEMENT,
                                        [FOOTPRINT_LARGER] = CHANGE_REGRESSION,
                                        [FOOTPRINT_SAME] = CHANGE_WITHIN,
                                        [FOOTPRINT_UNSURE] = CHANGE_UNSURE};
    FOR_EACH_MEASURE (measure) {
        footprint old, new;
        if (!has_rested(variants.old) || !has_rested(variants.new) ||
            !get_footprint(&old, variants.old, measure) ||
            !get_footprint(&new, variants.new, measure))
            continue;
        add_row(found, (change_row){.title = row.title,
                                    .variant = row.variant,
                                    .kind = kinds[footprint_judge(new, old, found->time_threshold)],
                                    .memory = measure,
                                    .old_figure = old.most,
                                    .new_figure = new.most,
                                    .ratio = {new.most / old.most, new.least / old.most,
                                              new.most / old.least}});
    }
}

// Gives false, and adds the row of a failed gate, if one input gave two outputs.
static bool compare_outputs(comparison *found, change_row row, counterparts cases,
                            counterparts variants) {
    const char *old = get_text(variants.old, "digest"), *new = get_text(variants.new, "digest");
    if (!*old || !*new || strcmp(old, new) == 0 || get_flag(cases.new, "outputs_may_differ"))
        return true;
    if (has_text(cases.new, "name", "cmd")
            ? !has_text(cases.old, "input_sha256", get_text(cases.new, "input_sha256"))
            : found->seeds_differ) {
        text_list_add_new(&found->notes, "Outputs are not compared, since the inputs differ.");
        return true;
    }
    row.why_broken = text_format("its output has changed: the digest was %s and is %s", old, new);
    add_row(found, row);
    return false;
}

static const char *environment_of(const json_t *variant) {
    text_list variables = get_texts(variant, "environment");
    return variables.count ? text_join(&variables, " ") : "nothing";
}

static void compare_variant(comparison *found, change_row row, counterparts cases,
                            counterparts variants) {
    const char *name = text_format("%s: %s", row.title, row.variant);
    if (!has_text(variants.old, "gate", "pass") || !has_text(variants.new, "gate", "pass")) {
        if (!has_text(variants.old, "gate", get_text(variants.new, "gate")))
            text_list_add(&found->notes, text_format("The gate of %s went from %s to %s.", name,
                                                     get_text(variants.old, "gate"),
                                                     get_text(variants.new, "gate")));
        return;
    }
    if (strcmp(environment_of(variants.old), environment_of(variants.new)) != 0)
        text_list_add_new(&found->notes,
                          text_format("From the environment, %s read %s before and %s now.",
                                      row.variant, environment_of(variants.old),
                                      environment_of(variants.new)));
    if (!compare_outputs(found, row, cases, variants))
        return;
    size_t rows_before = found->count;
    row.old_figure = get_number(json_object_get(variants.old, "counts"), "instructions");
    row.new_figure = get_number(json_object_get(variants.new, "counts"), "instructions");
    if (row.old_figure > 0 && row.new_figure > 0 &&
        strcmp(counts_source(variants.old), counts_source(variants.new)) == 0) {
        double value = row.new_figure / row.old_figure;
        row.ratio = (interval){value, value, value};
        row.kind = kind_of(row.ratio, found->count_threshold);
        add_row(found, row);
    }
    row.old_figure = median_of(variants.old);
    row.new_figure = median_of(variants.new);
    row.is_time = row.old_figure > 0 && row.new_figure > 0;
    if (row.is_time) {
        judge_time(&row, cases, variants, found->time_threshold);
        add_row(found, row);
    }
    compare_memory(found, row, variants);
    if (found->count == rows_before)
        text_list_add_new(&found->notes, "Some variants have neither a time nor the same kind of "
                                         "instruction count in both files.");
}

// Parameters may come in any order.
// A parameter that `other` lacks was added since, with a default that does what the case did then.
static bool params_within(const char *case_name, json_t *params, const json_t *other) {
    const case_info *declared = catalog_find(case_name);
    const char *name;
    json_t *value;
    json_object_foreach (params, name, value) {
        const json_t *twin = json_object_get(other, name);
        const assay_option *option = declared ? option_find(declared->params, name) : NULL;
        if (twin ? !json_equal(value, twin)
                 : !option || strcmp(scalar_text(value), option->fallback) != 0)
            return false;
    }
    return true;
}

static bool same_case(const json_t *one, const json_t *other) {
    json_t *a = json_object_get(one, "params"), *b = json_object_get(other, "params");
    const char *name = get_text(one, "name");
    return has_text(other, "name", name) && has_text(other, "stage", get_text(one, "stage")) &&
           params_within(name, a, b) && params_within(name, b, a);
}

static bool same_variant(const json_t *one, const json_t *other) {
    return has_text(other, "name", get_text(one, "name"));
}

// Of the item at `place` in the list `key` of `own`. Items that repeat are paired in their order.
static const json_t *counterpart(const json_t *other, const json_t *own, const char *key,
                                 size_t place, bool same(const json_t *, const json_t *)) {
    const json_t *list = json_object_get(own, key), *wanted = json_array_get(list, place);
    size_t earlier = 0;
    for (size_t i = 0; i < place; i++)
        earlier += same(wanted, json_array_get(list, i));
    FOR_EACH (item, other, key) {
        if (same(wanted, item) && earlier-- == 0)
            return item;
    }
    return NULL;
}

static bool same_case_and_node(const json_t *one, const json_t *other) {
    return has_text(other, "node", get_text(one, "node")) && same_case(one, other);
}

// Where both runs were of everything on each node, a node is compared only with itself.
static const json_t *case_counterpart(const json_t *other, const json_t *own, size_t place) {
    bool pinned = get_flag(own, "each_node") && get_flag(other, "each_node");
    return counterpart(other, own, "cases", place, pinned ? same_case_and_node : same_case);
}

static void note_unmatched(comparison *found, const json_t *own, const json_t *other,
                           const char *which) {
    text_list alone = {0};
    FOR_EACH (entry, own, "cases") {
        const json_t *twin = case_counterpart(other, own, entry_place);
        if (!twin)
            text_list_add(&alone, case_title(entry));
        FOR_EACH (variant, twin ? entry : NULL, "variants") {
            const char *label = variant_label(entry, variant_place);
            if (!counterpart(twin, entry, "variants", variant_place, same_variant))
                text_list_add(&alone, text_format("%s: %s", case_title(entry), label));
        }
    }
    size_t hidden = alone.count > UNMATCHED_SHOWN ? alone.count - UNMATCHED_SHOWN : 0;
    alone.count -= hidden;
    if (alone.count > 0)
        text_list_add(&found->notes,
                      text_format("Only in the %s file: %s%s.", which, text_join(&alone, "; "),
                                  hidden ? text_format("; and %zu more", hidden) : ""));
    if (json_is_false(json_object_get(own, "complete")))
        text_list_add(&found->notes, text_format("The %s run stopped early.", which));
}

static bool note_differences(comparison *found, counterparts results, const char *keys,
                             const char *meaning) {
    text_list names = text_split(keys, ' '), parts = {0};
    for (size_t i = 0; i < names.count; i++) {
        const char *old =
            scalar_text(json_object_get(json_object_get(results.old, "context"), names.items[i]));
        const char *new =
            scalar_text(json_object_get(json_object_get(results.new, "context"), names.items[i]));
        if (strcmp(old, new) != 0)
            text_list_add(&parts, text_format("%s was %s and is %s", names.items[i],
                                              *old ? old : "none", *new ? new : "none"));
    }
    if (parts.count > 0)
        text_list_add(&found->notes, text_format("%s: %s.", meaning, text_join(&parts, "; ")));
    return parts.count > 0;
}

void comparison_make(comparison *found, const json_t *old, const json_t *new) {
    counterparts results = {old, new};
    note_differences(found, results, "cpu cores cpu_quota gpu kernel",
                     "The machines differ, so times say little about the code");
    bool rebuilt = note_differences(found, results, "commit dirty compiler flags cuda_compiler",
                                    "The builds differ");
    found->seeds_differ = note_differences(found, results, "seed", "The inputs differ");
    note_differences(found, results, "simulated_caches", "The simulations differ");
    // Early files do not say.
    if (*get_text(json_object_get(old, "context"), "huge_pages"))
        note_differences(found, results, "huge_pages", "The kernel's huge pages differ");
    note_unmatched(found, old, new, "old");
    note_unmatched(found, new, old, "new");
    size_t variant_count = 0;
    FOR_EACH (entry, new, "cases")
        variant_count += json_array_size(json_object_get(entry, "variants"));
    found->rows = arena_alloc((2 + MEMORY_MEASURES) * variant_count, sizeof *found->rows);
    bool other_bytes = false;
    FOR_EACH (entry, new, "cases") {
        counterparts cases = {case_counterpart(old, new, entry_place), entry};
        if (cases.old && !has_text(cases.old, "node", get_text(entry, "node")))
            text_list_add_new(&found->notes, "Some cases ran on another node than before, so their "
                                             "times may say little about the code.");
        FOR_EACH (variant, entry, "variants") {
            change_row row = {case_title(entry), variant_label(entry, variant_place), CHANGE_BROKEN,
                              get_text(variant, "reason")};
            counterparts variants = {
                counterpart(cases.old, entry, "variants", variant_place, same_variant), variant};
            if (has_text(variant, "gate", "fail"))
                add_row(found, row);
            if (variants.old)
                compare_variant(found, row, cases, variants);
            other_bytes |= variants.old && strcmp(hashes_of(variants.old), hashes_of(variant)) != 0;
        }
    }
    double drift = 1;
    for (const change_row *row = found->rows; row < found->rows + found->count; row++)
        if (row->is_time && fabs(log(row->drift)) > fabs(log(drift)))
            drift = row->drift;
    if (fabs(drift - 1) > found->time_threshold)
        text_list_add(&found->notes, text_format("The machine's own speed changed: a fixed loop "
                                                 "took up to %+.0f%%. The ranges allow for that.",
                                                 100 * (drift - 1)));
    if (other_bytes && !rebuilt)
        text_list_add(&found->notes,
                      "The builds differ: some of the programs or libraries have other bytes.");
}
