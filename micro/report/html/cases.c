#include <math.h>

#include "report/cause.h"
#include "report/counts.h"
#include "report/html/charts.h"
#include "report/html/sections.h"
#include "report/memory/figures.h"
#include "report/summary/functions.h"
#include "report/summary/outcome.h"

enum { NAME_WIDTH = 100 };

static void put_ratios(FILE *out, const json_t *entry) {
    ratio_row *rows =
        arena_alloc(json_array_size(json_object_get(entry, "variants")), sizeof *rows);
    double confidence = case_confidence(entry);
    size_t count = 0;
    FOR_EACH (variant, entry, "variants") {
        rows[count++] = (ratio_row){
            variant_label(entry, variant_place),
            is_timed(variant) ? format_duration(get_number(variant, "ns_per_unit")) : "", variant};
    }
    if (case_baseline(entry))
        fprintf(out,
                "<h4>Time per %s <small>and over the baseline's%s; left is faster</small></h4>",
                escaped(get_text(entry, "unit")),
                confidence > 0 ? text_format(", with %s intervals", format_confidence(confidence))
                               : "");
    chart_ratios(out, rows, count, get_number(entry, "margin"));
}

static void put_notes(FILE *out, const json_t *entry) {
    text_list notes = {0}, warnings = {0};
    if (ranking_order(entry))
        fprintf(out, "<p>Ranking: %s</p>", escaped_sentence(ranking_order(entry)));
    FOR_EACH (variant, entry, "variants") {
        const char *label = variant_label(entry, variant_place);
        if (*get_text(variant, "reason"))
            text_list_add(&notes, text_format("%s: %s", label, get_text(variant, "reason")));
        text_list own = verdict_notes(variant);
        if (cause_sentence(entry, variant))
            text_list_add(&own, cause_sentence(entry, variant));
        if (*get_text(variant, "command"))
            text_list_add(&own, get_text(variant, "command"));
        if (environment_note(variant))
            text_list_add(&own, environment_note(variant));
        for (size_t i = 0; i < own.count; i++)
            text_list_add(&notes, text_format("%s: %s", label, own.items[i]));
        FOR_EACH (warning, variant, "warnings")
            text_list_add(&warnings, text_format("%s: %s", label, scalar_text(warning)));
    }
    put_list(out, &notes);
    if (warnings.count == 0)
        return;
    fprintf(out, "<details><summary>Warnings: %zu</summary>", warnings.count);
    put_list(out, &warnings);
    fputs("</details>\n", out);
}

// A column for each variant that has figures under `key`, and a row for each name.
static void put_side_by_side(FILE *out, const json_t *entry, const char *key,
                             char *format(double)) {
    text_list names = {0};
    add_figure_names(&names, entry, key);
    grid table = {"l"};
    grid_add(&table, "%s", key);
    FOR_EACH (variant, entry, "variants") {
        if (!json_object_get(variant, key))
            continue;
        table.alignment = text_format("%sr", table.alignment);
        grid_add(&table, "%s", variant_label(entry, variant_place));
    }
    for (size_t i = 0; i < names.count; i++) {
        grid_add(&table, "%s", names.items[i]);
        FOR_EACH (variant, entry, "variants") {
            double value = get_number(json_object_get(variant, key), names.items[i]);
            if (json_object_get(variant, key))
                grid_add(&table, "%s", isnan(value) ? "" : format(value));
        }
    }
    if (names.count > 0)
        put_table(out, &table);
}

void put_functions(FILE *out, const json_t *entry, const json_t *variant) {
    function_changes changes = functions_compare(entry, variant, NAME_WIDTH);
    if (changes.caption)
        fprintf(out, "<p class=label>Simulated %s</p>", escaped_sentence(changes.caption));
    if (changes.table.cells.count > 0)
        put_table(out, &changes.table);
}

static void put_counts(FILE *out, const json_t *entry) {
    if (!counts_baseline(entry))
        return;
    grid table = counts_table(entry, NAME_WIDTH, sentence_plain);
    text_list notes = counts_notes(entry);
    fprintf(out, "<h4>Counts per %s <small>%s</small></h4>", escaped(get_text(entry, "unit")),
            escaped(counts_source(counts_baseline(entry))));
    put_table(out, &table);
    put_list(out, &notes);
    FOR_EACH (variant, entry, "variants")
        put_functions(out, entry, variant);
}

static void put_details(FILE *out, const json_t *entry) {
    grid table = {
        "lrrrlrl",
        text_split("variant,CPU time,peak MiB,memory ratio,memory verdict,page faults,digest",
                   ',')};
    FOR_EACH (variant, entry, "variants") {
        double cpu_ns = get_number(variant, "cpu_ns_per_unit"),
               peak = get_number(variant, "peak_bytes"),
               faults = get_number(variant, "page_faults_per_unit");
        grid_add(&table, "%s", variant_label(entry, variant_place));
        grid_add(&table, "%s", isnan(cpu_ns) ? "" : format_duration(cpu_ns));
        grid_add(&table, "%s",
                 format_peak(peak, json_is_true(json_object_get(variant, "peak_is_a_bound"))));
        grid_add(&table, "%s", format_peak_ratio(entry, variant));
        grid_add(&table, "%s", memory_verdict(variant, &memory_measures[MEMORY_PEAK]));
        grid_add(&table, "%s", isnan(faults) ? "" : format_count(faults));
        grid_add(&table, "%s", get_text(variant, "digest"));
    }
    fputs("<details><summary>Memory, facts and output</summary>", out);
    put_table(out, &table);
    put_side_by_side(out, entry, "facts", format_fact);
    FOR_EACH (variant, entry, "variants")
        put_preformatted(out, text_format("%s printed", variant_label(entry, variant_place)),
                         get_text(variant, "output"));
    fputs("</details>\n", out);
}

void section_cases(FILE *out, const json_t *results) {
    FOR_EACH (entry, results, "cases") {
        size_t mark = arena_mark();
        fprintf(out, "%s<section id=\"case-%zu\"><h3>%s</h3>\n",
                entry_place ? "" : "<h2>Cases</h2>\n", entry_place + 1, escaped(case_title(entry)));
        put_ratios(out, entry);
        put_notes(out, entry);
        chart_memory(out, entry);
        chart_profiles(out, entry);
        chart_distributions(out, entry);
        chart_phases(out, entry);
        put_side_by_side(out, entry, "phases", format_duration);
        chart_timeline(out, entry);
        put_counts(out, entry);
        put_details(out, entry);
        const char *repeat = get_text(entry, "repeat");
        put_preformatted(out, "To repeat it",
                         *repeat ? repeat
                                 : get_text(json_object_get(results, "context"), "command"));
        fputs("</section>\n", out);
        arena_release(mark);
    }
}
