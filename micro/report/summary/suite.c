#include "report/summary/suite.h"

#include <math.h>
#include <string.h>

#include "plan/suite.h"

// The programs' cases at one scale, on one node and with one baseline, which is the first label.
typedef struct {
    json_t *entries;
    text_list labels;
    bool asking_matters; // huge pages go only to those who ask for them
} family;

typedef struct {
    size_t programs, with_peak;
    interval time;
    double peak;
    const json_t *worst; // the case of its greatest ratio
    double worst_ratio;
    bool too_few_runs, separate_build;
} mean;

static const char *param_of(const json_t *entry, const char *name) {
    return scalar_text(json_object_get(json_object_get(entry, "params"), name));
}

// By logarithms, so that damaged figures cannot overflow. The programs' errors are independent.
static mean mean_of(const family *all, const char *label, bool only_held_out) {
    mean sum = {0};
    double logs = 0, below = 0, above = 0, peak_logs = 0;
    for (size_t i = 0; i < json_array_size(all->entries); i++) {
        const json_t *entry = json_array_get(all->entries, i),
                     *one = variant_labelled(entry, label);
        interval ratio = {1, 1, 1};
        if ((only_held_out && !get_flag(entry, "held_out")) ||
            (one != case_baseline(entry) && !get_interval(&ratio, one, "ratio")))
            continue;
        sum.programs++;
        logs += log(ratio.value);
        below = hypot(below, log(ratio.value / ratio.low));
        above = hypot(above, log(ratio.high / ratio.value));
        sum.too_few_runs |= get_flag(one, "too_few_runs");
        sum.separate_build |= get_flag(one, "separate_build");
        if (ratio.value > sum.worst_ratio) {
            sum.worst = entry;
            sum.worst_ratio = ratio.value;
        }
        if (peak_ratio(entry, one) > 0) {
            sum.with_peak++;
            peak_logs += log(peak_ratio(entry, one));
        }
    }
    double count = (double)sum.programs;
    sum.time =
        ratio_of_logs((interval){logs / count, (logs - below) / count, (logs + above) / count});
    sum.peak = exp(peak_logs / count);
    return sum;
}

// A mean that leaves a program out could not be compared with the others.
static bool is_whole(const family *all, mean own) {
    return own.programs == json_array_size(all->entries);
}

static bool lacks_runs(const family *all) {
    bool lacks = false;
    for (size_t i = 1; i < all->labels.count; i++)
        lacks |= mean_of(all, all->labels.items[i], false).too_few_runs;
    return lacks;
}

static const char *title_of(const family *all) {
    const char *leader = all->labels.items[0];
    double least = 1;
    for (size_t i = 1; i < all->labels.count; i++) {
        mean own = mean_of(all, all->labels.items[i], false);
        if (is_whole(all, own) && own.time.value < least) {
            leader = all->labels.items[i];
            least = own.time.value;
        }
    }
    text_list leads = {0};
    for (size_t i = 0; i < all->labels.count; i++) {
        mean own = mean_of(all, all->labels.items[i], false);
        if (all->labels.items[i] != leader && is_whole(all, own))
            text_list_add(&leads, text_format("%s%s as %s", format_ratio(own.time.value / least),
                                              leads.count ? "" : " times as fast",
                                              named(all->labels.items[i])));
    }
    const char *where = text_format("On %zu real programs%s", json_array_size(all->entries),
                                    text_printable(on_node(json_array_get(all->entries, 0))));
    return leads.count ? text_format("%s %s ran %s%s", where, named(leader), sentence_list(&leads),
                                     lacks_runs(all) ? ", in too few runs for a verdict" : "")
                       : text_format("%s only %s was timed throughout", where, named(leader));
}

static const char *verdict_on(const family *all, mean own) {
    standard held = standard_for(1, get_number(json_array_get(all->entries, 0), "margin"));
    held.floor = own.separate_build ? LAYOUT_EFFECT : 0;
    return verdict_name(own.too_few_runs ? VERDICT_UNSURE : verdict_of(own.time, held));
}

static void add_row(grid *table, const family *all, size_t place) {
    const char *label = all->labels.items[place];
    mean own = mean_of(all, label, false), held_out = mean_of(all, label, true);
    bool shown = place > 0 && is_whole(all, own);
    grid_add(table, "%s", label);
    grid_add(table, "%s",
             !shown             ? ""
             : own.too_few_runs ? format_ratio(own.time.value)
                                : format_interval(own.time));
    grid_add(table, "%s", shown ? verdict_on(all, own) : place ? "no mean" : "baseline");
    grid_add(table, "%s", shown && held_out.programs ? format_ratio(held_out.time.value) : "");
    grid_add(table, "%s",
             shown ? text_format("%s %s", format_ratio(own.worst_ratio),
                                 text_printable(param_of(own.worst, "program")))
                   : "");
    grid_add(table, "%s", shown && own.with_peak == own.programs ? format_ratio(own.peak) : "");
}

static text_list notes_on(const family *all) {
    text_list notes = {0}, tuning = {0}, held_out = {0}, partial = {0};
    const char *params = "";
    for (size_t i = 0; i < json_array_size(all->entries); i++) {
        const json_t *entry = json_array_get(all->entries, i);
        text_list_add(get_flag(entry, "held_out") ? &held_out : &tuning,
                      text_printable(param_of(entry, "program")));
        if (strlen(case_params(entry, "program")) > strlen(params))
            params = case_params(entry, "program");
    }
    for (size_t i = 1; i < all->labels.count; i++)
        if (!is_whole(all, mean_of(all, all->labels.items[i], false)))
            text_list_add(&partial, named(all->labels.items[i]));
    if (lacks_runs(all))
        text_list_add(
            &notes, text_format("This order may be chance. For verdicts, run %s without %s or %s.",
                                named(SUITE_CASE), named("--quick"), named("--time")));
    if (partial.count)
        text_list_add(&notes, text_format("Not timed on every program, so without a mean: %s.",
                                          sentence_list(&partial)));
    text_list_add(&notes, text_format("The figures are geometric means of the ratios to %s, at %s. "
                                      "Below 1 is faster, or smaller.",
                                      named(all->labels.items[0]), named(params)));
    if (tuning.count)
        text_list_add(&notes, text_format("Used in tuning slab: %s.", sentence_list(&tuning)));
    if (held_out.count)
        text_list_add(&notes, text_format("Held out: %s.", sentence_list(&held_out)));
    if (all->asking_matters)
        text_list_add(&notes, "Here an allocator gets huge pages only if it asks, and not all do.");
    return notes;
}

static suite_summary summarise(json_t *by_program, const json_t *context) {
    family all = {json_own(json_array()),
                  .asking_matters = has_text(context, "huge_pages", "madvise")};
    const char *program;
    json_t *entry;
    json_object_foreach (by_program, program, entry) {
        json_array_append(all.entries, entry);
        FOR_EACH (one, entry, "variants")
            if (one == case_baseline(entry))
                text_list_add_new(&all.labels, variant_label(entry, one_place));
        FOR_EACH (one, entry, "variants")
            if (!has_text(one, "gate", "skipped") && all.labels.count < VARIANTS_MAX)
                text_list_add_new(&all.labels, variant_label(entry, one_place));
    }
    if (json_array_size(all.entries) < 2 || all.labels.count < 2)
        return (suite_summary){0};
    grid table = {"lllllr", text_split("allocator,time,verdict,held out,worst,peak memory", ',')};
    for (size_t i = 0; i < all.labels.count; i++)
        add_row(&table, &all, i);
    return (suite_summary){title_of(&all), table, notes_on(&all)};
}

// A program counts once, so of a sweep over `threads` only the first value does.
const suite_summary *suite_summaries(const json_t *results) {
    json_t *families = json_own(json_object()), *by_program;
    FOR_EACH (entry, results, "cases") {
        if (!has_text(entry, "name", SUITE_CASE) || *get_text(entry, "stage"))
            continue;
        FOR_EACH (one, entry, "variants") {
            if (one != case_baseline(entry))
                continue;
            by_program = json_member(families,
                                     text_format("%s\n%s\n%s", param_of(entry, "scale"),
                                                 on_node(entry), variant_label(entry, one_place)),
                                     json_object);
            if (!json_object_get(by_program, param_of(entry, "program")))
                json_object_set(by_program, param_of(entry, "program"), entry);
        }
    }
    suite_summary *all = arena_alloc(json_object_size(families) + 1, sizeof *all), *end = all;
    const char *key;
    json_object_foreach (families, key, by_program) {
        *end = summarise(by_program, json_object_get(results, "context"));
        end += end->title != NULL;
    }
    return all;
}

void suite_print(FILE *out, const json_t *results) {
    for (const suite_summary *one = suite_summaries(results); one->title; one++) {
        print_wrapped(out, 0, text_format("%s.", sentence_plain(one->title)));
        grid_print(out, &one->table);
        for (size_t i = 0; i < one->notes.count; i++)
            print_wrapped(out, 2, sentence_plain(one->notes.items[i]));
        fputc('\n', out);
    }
}
