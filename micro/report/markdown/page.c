// A result as a comment for a pull request: the worst news and its cause, and then the tables.
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/check.h"
#include "report/cause.h"
#include "report/cluster.h"
#include "report/counts.h"
#include "report/export.h"
#include "report/markdown/markup.h"
#include "report/memory/figures.h"
#include "report/profile.h"
#include "report/studies/ablation.h"
#include "report/studies/bisection.h"
#include "report/studies/calibration.h"
#include "report/studies/triage.h"
#include "report/summary/functions.h"
#include "report/summary/headline.h"
#include "report/summary/suite.h"

// GitHub takes a comment of 65,536 characters, and the rest is room for the last lines.
enum { BODY_BYTES_MAX = 56000 };
enum { FINDINGS_SHOWN = 5, OPEN_CASES_MAX = 3, LAST_WORDS_SHOWN = 5, NAME_WIDTH = 100 };

typedef void part_writer(FILE *out, const json_t *part);

static const char *written(part_writer *write, const json_t *part) {
    char *text = NULL;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    CHECK(memory);
    write(memory, part);
    CHECK(fclose(memory) == 0);
    return arena_own(text, free);
}

static void put_paragraph(FILE *out, const char *sentence) {
    fprintf(out, "%s\n\n", markdown_sentence(sentence));
}

static void put_failure(FILE *out, finding one) {
    enum { WORDS_BYTES_MAX = 1000 };
    text_list words = last_lines(get_text(one.variant, "last_words"), LAST_WORDS_SHOWN),
              lines = {0};
    text_list_add(&lines, get_text(one.variant, "reason"));
    for (size_t i = 0; i < words.count; i++)
        text_list_add(&lines, text_format("%.*s", WORDS_BYTES_MAX, words.items[i]));
    markdown_block(out, text_join(&lines, "\n"));
    if (*get_text(one.variant, "replay"))
        put_paragraph(out,
                      text_format("To see it again: %s", named(get_text(one.variant, "replay"))));
}

static void put_functions(FILE *out, const json_t *entry, const json_t *variant) {
    function_changes changes = functions_compare(entry, variant, NAME_WIDTH);
    if (!changes.caption)
        return;
    put_paragraph(out, text_format("Simulated %s", changes.caption));
    markdown_table(out, &changes.table, 0);
}

static void put_evidence(FILE *out, const json_t *entry, const json_t *variant) {
    breakdown profile = profile_breakdown(entry, variant);
    if (profile.title) {
        put_paragraph(out, text_format("Sampled %s", profile.title));
        markdown_table(out, &profile.table, strlen(profile.table.alignment) - 1);
        markdown_list(out, &profile.notes);
    }
    put_functions(out, entry, variant);
}

static void put_change(FILE *out, finding one) {
    if (cause_marked(one.entry, one.variant))
        put_paragraph(out, cause_marked(one.entry, one.variant));
    put_paragraph(out, text_format("%s.", change_figures(one.entry, one.variant)));
    put_evidence(out, one.entry, one.variant);
}

// The first of all needs no title, since that is the headline.
static void put_findings(FILE *out, finding_list list, void put(FILE *, finding), size_t *shown) {
    for (size_t i = 0; i < list.count && i < FINDINGS_SHOWN; i++) {
        if ((*shown)++ > 0)
            fprintf(out, "### %s\n\n", markdown_sentence(finding_sentence(list.items[i])));
        put(out, list.items[i]);
    }
    if (list.count > FINDINGS_SHOWN)
        fprintf(out, "The tables have %zu more of these.\n\n", list.count - FINDINGS_SHOWN);
}

static void put_variants(FILE *out, const json_t *entry) {
    bool shows_peak = !case_rested(entry);
    grid table = {shows_peak ? "lrrlrrl" : "lrrl"};
    grid_add(&table, "variant");
    grid_add(&table, "time per %s", text_printable(get_text(entry, "unit")));
    grid_add(&table, "%s", ratio_heading(entry));
    grid_add(&table, "verdict");
    if (shows_peak) {
        grid_add(&table, "peak MiB");
        grid_add(&table, "memory ratio");
        grid_add(&table, "memory verdict");
    }
    FOR_EACH (one, entry, "variants") {
        interval ratio;
        bool timed = is_timed(one);
        grid_add(&table, "%s", variant_label(entry, one_place));
        grid_add(&table, "%s", timed ? format_duration(get_number(one, "ns_per_unit")) : "");
        grid_add(&table, "%s", get_interval(&ratio, one, "ratio") ? format_interval(ratio) : "");
        grid_add(&table, "%s", text_printable(get_text(one, timed ? "verdict" : "gate")));
        if (!shows_peak)
            continue;
        grid_add(&table, "%s",
                 format_peak(get_number(one, "peak_bytes"), get_flag(one, "peak_is_a_bound")));
        grid_add(&table, "%s", format_peak_ratio(entry, one));
        grid_add(&table, "%s", memory_verdict(one, &memory_measures[MEMORY_PEAK]));
    }
    markdown_table(out, &table, 0);
}

static void put_notes(FILE *out, const json_t *entry) {
    text_list notes = {0};
    if (ranking_order(entry)) {
        text_list_add(&notes, text_format("Ranking: %s", ranking_order(entry)));
        text_list_add(&notes, outcome_sentence(entry));
    }
    FOR_EACH (one, entry, "variants") {
        text_list own = verdict_notes(one), warnings = get_texts(one, "warnings");
        if (*get_text(one, "command"))
            text_list_add(&own, named(get_text(one, "command")));
        if (has_text(one, "verdict", "faster") && cause_marked(entry, one))
            text_list_add(&own, cause_marked(entry, one));
        if (*get_text(one, "reason"))
            text_list_add(&own, named(get_text(one, "reason")));
        if (environment_note(one))
            text_list_add(&own, text_printable(environment_note(one)));
        for (size_t i = 0; i < warnings.count; i++)
            text_list_add(&own, text_format("warning: %s", text_printable(warnings.items[i])));
        for (size_t i = 0; i < own.count; i++)
            text_list_add(&notes, text_format("%s: %s", variant_named(entry, one), own.items[i]));
    }
    markdown_list(out, &notes);
}

static void put_case(FILE *out, const json_t *entry) {
    if (!has_text(entry, "name", program_case.name) || *get_text(entry, "stage"))
        fprintf(out, "#### %s\n\n", markdown_code(case_title(entry), false));
    put_variants(out, entry);
    put_notes(out, entry);
    grid memory = memory_table(entry);
    markdown_table(out, &memory, 0);
    text_list on_memory = memory_notes(entry);
    markdown_list(out, &on_memory);
    grid counts = counts_table(entry, NAME_WIDTH, named);
    markdown_table(out, &counts, 0);
    text_list notes = counts_notes(entry);
    markdown_list(out, &notes);
    // Those that are slower have theirs at the top.
    FOR_EACH (one, entry, "variants")
        if (!has_text(one, "verdict", "slower"))
            put_evidence(out, entry, one);
}

static bool has_bad_news(const json_t *entry) {
    bool slower = false;
    FOR_EACH (variant, entry, "variants")
        slower |= has_text(variant, "verdict", "slower");
    return slower || case_has_failure(entry);
}

// Those with bad news come first, so that they are the last to be left out for lack of room.
static void put_cases(FILE *out, const json_t *results) {
    bool folded = result_case(results, OPEN_CASES_MAX) || result_ablation(results, 0);
    size_t left_out = 0;
    if (folded)
        fprintf(out, "<details><summary>Tables: %zu</summary>\n\n",
                json_array_size(json_object_get(results, "cases")));
    for (int wanted = 1; wanted >= 0; wanted--) {
        FOR_EACH (entry, results, "cases") {
            if (has_bad_news(entry) != wanted)
                continue;
            size_t mark = arena_mark();
            const char *text = left_out ? "" : written(put_case, entry);
            if (left_out || ftell(out) + (long)strlen(text) > BODY_BYTES_MAX)
                left_out++;
            else
                fputs(text, out);
            arena_release(mark);
        }
    }
    fputs(folded ? "</details>\n\n" : "", out);
    if (left_out)
        fprintf(out, "Tables left out so that this fits in a comment: %zu.\n\n", left_out);
}

static void put_studies(FILE *out, const json_t *results) {
    static const struct {
        const char *key;
        part_writer *print;
    } sections[] = {
        {"fuzzing", fuzzing_print}, {"triage", triage_print}, {"calibration", calibration_print}};
    for (size_t i = 0; result_ablation(results, i) && ftell(out) < BODY_BYTES_MAX; i++)
        markdown_block(out,
                       g_strchomp((char *)written(ablation_print, result_ablation(results, i))));
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (json_object_get(results, sections[i].key))
            markdown_block(out,
                           written(sections[i].print, json_object_get(results, sections[i].key)));
}

// The races that only steered the search are left out.
static void put_bisection(FILE *out, const bisection_account *search) {
    put_paragraph(out, search->summary);
    for (size_t i = 0; i < search->count && i < FINDINGS_SHOWN; i++) {
        const bisection_finding *one = &search->findings[i];
        const json_t *slower = case_variant(one->race, 1);
        if (i > 0)
            fprintf(out, "### %s\n\n", markdown_sentence(bisection_title(one)));
        markdown_list(out, &one->notes);
        if (is_timed(slower) && case_baseline(one->race))
            put_change(out, (finding){one->race, slower});
        put_paragraph(out, text_format("To see it again: %s", named(one->repeat)));
    }
    if (search->count > FINDINGS_SHOWN)
        fprintf(out, "The result file has %zu more of these.\n\n", search->count - FINDINGS_SHOWN);
    markdown_list(out, &search->notes);
}

static void put_suites(FILE *out, const json_t *results) {
    for (const suite_summary *one = suite_summaries(results);
         one->title && ftell(out) < BODY_BYTES_MAX / 2; one++) {
        put_paragraph(out, text_format("%s.", one->title));
        markdown_table(out, &one->table, 0);
        markdown_list(out, &one->notes);
    }
}

static void put_run(FILE *out, const json_t *results) {
    size_t shown = 0;
    put_findings(out, findings_failed(results), put_failure, &shown);
    put_findings(out, findings_judged(results, "slower"), put_change, &shown);
    put_suites(out, results);
    put_studies(out, results);
    text_list caveats = run_caveats(results);
    markdown_list(out, &caveats);
    put_cases(out, results);
    if (result_case(results, 0))
        put_paragraph(out, text_format("%s.", gate_tally(results)));
}

void write_markdown(FILE *out, const json_t *results) {
    const json_t *context = json_object_get(results, "context");
    bisection_account search = bisection_explain(results);
    fprintf(out, MARKDOWN_START "## %s\n\n", markdown_sentence(headline(results)));
    if (search.summary)
        put_bisection(out, &search);
    else
        put_run(out, results);
    text_list origin = run_origin(results);
    if (*get_text(context, "command"))
        text_list_add(&origin, text_format("Command: %s", named(get_text(context, "command"))));
    markdown_list(out, &origin);
}
