#include "report/profile.h"

#include <math.h>
#include <string.h>

#include "report/summary/sentence.h"
#include "result/profile.h"

enum { ROWS_SHOWN = 6, OFFSETTING_SHOWN = 3, ROWS_DETAILED = 3 };
static const double SHARE_MIN = 0.02, DETAILED_SHARE_MIN = 0.1;

static const char *change_text(double ns) {
    return text_format("%c%s", ns < 0 ? '-' : '+', format_duration(fabs(ns)));
}

const char *profile_time_text(double ns) {
    return ns > 0 ? format_duration(ns) : ns < 0 ? change_text(ns) : "none";
}

const char *profile_line_name(const json_t *line) {
    return get_text(line, *get_text(line, "line") ? "line" : "baseline_line");
}

static const char *from_to_text(const json_t *holder) {
    return text_format("%s -> %s", profile_time_text(tally_get(holder, "baseline_ns")),
                       profile_time_text(tally_get(holder, "ns")));
}

static void add_details(text_list *notes, const json_t *row) {
    text_list parts = {0};
    FOR_EACH (line, row, "lines") {
        const char *was = get_text(line, "baseline_line");
        bool moved = *was && *get_text(line, "line") && !has_text(line, "line", was);
        text_list_add(&parts, text_format("%s%s %s", named(profile_line_name(line)),
                                          moved ? text_format(" (was %s)", named(was)) : "",
                                          from_to_text(line)));
    }
    const char *name, *caller = get_text(row, "caller");
    json_t *count;
    json_object_foreach (json_object_get(row, "counts"), name, count)
        text_list_add(
            &parts,
            text_format("%s %s -> %s", name,
                        format_count(tally_get(json_object_get(row, "baseline_counts"), name)),
                        format_count(json_number_value(count))));
    if (*caller)
        text_list_add(&parts, text_format("called from %s", named(caller)));
    if (parts.count > 0)
        text_list_add(notes, text_format("%s: %s", named(get_text(row, "function")),
                                         text_join(&parts, "; ")));
}

// The kernel's time does not say whose page faults they were, but their samples do.
static void add_faults(text_list *notes, const json_t *variant) {
    json_t *changes = tally_new();
    FOR_EACH (row, variant, "profile")
        tally_add(changes, get_text(row, "function"),
                  tally_get(json_object_get(row, "counts"), "page_faults") -
                      tally_get(json_object_get(row, "baseline_counts"), "page_faults"));
    const char *most = tally_ranked(tally_sizes(changes)).items[0];
    double change = tally_get(changes, most);
    if (change != 0)
        text_list_add(notes,
                      text_format("%s takes %s %s page faults", named(most),
                                  format_number(fabs(change)), change > 0 ? "more" : "fewer"));
}

static breakdown lone_breakdown(const json_t *entry, const json_t *variant) {
    json_t *own = tally_new(), *stacks;
    const char *function;
    json_object_foreach (json_object_get(variant, "stacks"), function, stacks)
        tally_add(own, function, tally_sum(stacks));
    breakdown made = {text_format("time per %s by function, in %s", get_text(entry, "unit"),
                                  named(get_text(variant, "name"))),
                      {"rrl", text_split("share,time,function", ',')}};
    text_list ranked = tally_ranked(own);
    for (size_t i = 0; i < ranked.count && i < ROWS_SHOWN; i++) {
        double ns = tally_get(own, ranked.items[i]);
        grid_add(&made.table, "%.1f%%", 100 * ns / tally_sum(own));
        grid_add(&made.table, "%s", profile_time_text(ns));
        grid_add(&made.table, "%s", ranked.items[i]);
    }
    return made;
}

static const char *percent_text(const json_t *row, const char *key) {
    return text_format("%.0f%%", round(100 * get_number(row, key)) + 0.0);
}

// Without a verdict the gap may be nothing, so that shares of it mean nothing.
static void add_row(grid *table, const json_t *row, bool has_gap) {
    double change = profile_change_ns(row), doubt = tally_get(row, "doubt_ns");
    if (has_gap)
        grid_add(table, "%s [%s, %s]", percent_text(row, "share"), percent_text(row, "low"),
                 percent_text(row, "high"));
    else
        grid_add(table, "[%s, %s]", change_text(change - doubt), change_text(change + doubt));
    grid_add(table, "%s", change_text(change));
    grid_add(table, "%s", profile_time_text(tally_get(row, "baseline_ns")));
    grid_add(table, "%s", profile_time_text(tally_get(row, "ns")));
    grid_add(table, "%s", get_text(row, "function"));
}

// Those that make the gap and then those that offset it, or with no verdict the first few.
static json_t *rows_to_show(const json_t *variant) {
    json_t *all = json_object_get(variant, "profile"), *shown = json_own(json_array());
    bool has_gap = has_difference(variant);
    FOR_EACH (row, variant, "profile") {
        double share = get_number(row, "share");
        bool leads = row_place < ROWS_SHOWN && (!has_gap || share >= SHARE_MIN),
             offsets = has_gap && row_place + OFFSETTING_SHOWN >= json_array_size(all) &&
                       get_flag(row, "confirmed") && share <= -SHARE_MIN;
        if (leads || offsets)
            json_array_append(shown, row);
    }
    return shown;
}

breakdown profile_breakdown(const json_t *entry, const json_t *variant) {
    if (json_object_get(variant, "stacks") && isnan(case_confidence(entry)))
        return lone_breakdown(entry, variant);
    json_t *rows = rows_to_show(variant), *row;
    if (json_array_size(rows) == 0)
        return (breakdown){0};
    bool has_gap = has_difference(variant), any_confirmed = false,
         by_phases = has_text(variant, "profile_source", "phases");
    const char *kind = by_phases ? "phase" : "function";
    breakdown made = {text_format("time per %s by %s, from %s to %s", get_text(entry, "unit"), kind,
                                  named(get_text(case_baseline(entry), "name")),
                                  named(get_text(variant, "name"))),
                      {"rrrrl", text_split(text_format("%s[%g%% interval],change,from,to,%s",
                                                       has_gap ? "share of the gap " : "",
                                                       100 * PROFILE_CONFIDENCE, kind),
                                           ',')}};
    size_t place;
    json_array_foreach (rows, place, row) {
        add_row(&made.table, row, has_gap);
        any_confirmed |= get_flag(row, "confirmed");
        if (place >= ROWS_DETAILED || !get_flag(row, "confirmed") ||
            fabs(get_number(row, "share")) < DETAILED_SHARE_MIN)
            continue;
        add_details(&made.notes, row);
        if (has_text(row, "function", PROFILE_KERNEL))
            add_faults(&made.notes, variant);
    }
    if (!any_confirmed)
        text_list_add(&made.notes, "none of these changes stands out from the noise");
    if (by_phases)
        text_list_add(&made.notes, "samples cannot see into a GPU, so the rows are the phases of "
                                   "kernels and copies that the variants time themselves");
    return made;
}

void profile_print(FILE *out, const json_t *entry) {
    const char *refusal = get_text(case_baseline(entry), "profile_refused");
    if (*refusal) {
        print_wrapped(out, 2, text_format("There is no profile, because %s.", refusal));
        fputc('\n', out);
    }
    FOR_EACH (variant, entry, "variants") {
        breakdown shown = profile_breakdown(entry, variant);
        if (!shown.title)
            continue;
        print_wrapped(out, 2, sentence_plain(shown.title));
        grid_print(out, &shown.table);
        for (size_t i = 0; i < shown.notes.count; i++)
            print_wrapped(out, 4, sentence_plain(shown.notes.items[i]));
        fputc('\n', out);
    }
}
