#include "report/summary/suite.h"

#include "report/export.h"
#include "testing/run.h"

static json_t *results_of(const char *cases) {
    json_t *results =
        json_loads(text_replace(text_format("{'cases': [%s]}", cases), '\'', "\""), 0, NULL);
    cr_assert(results);
    return json_own(results);
}

// Its interval reaches 4% to each side.
static const char *timed(const char *name, double ratio, double peak, const char *more) {
    return text_format("{'name': '%s', 'gate': 'pass', 'verdict': 'unsure', 'peak_bytes': %f, %s"
                       "'ratio': {'value': %f, 'low': %f, 'high': %f}}",
                       name, 1e7 * peak, more, ratio, ratio / 1.04, ratio * 1.04);
}

static const char *program(const char *name, int scale, bool held_out, const char *first,
                           const char *second) {
    return text_format("{'name': 'alloc/programs', 'params': {'program': '%s', 'scale': %d}, "
                       "'held_out': %s, 'variants': [{'name': 'system', 'gate': 'pass', "
                       "'verdict': 'baseline', 'peak_bytes': 1e7}, %s, %s]}",
                       name, scale, held_out ? "true" : "false", first, second);
}

static const char *row(const suite_summary *summary, size_t place) {
    size_t columns = strlen(summary->table.alignment);
    cr_assert_leq(columns * (place + 2), summary->table.cells.count);
    return text_join(&(text_list){summary->table.cells.items + columns * (place + 1), columns},
                     "|");
}

Test(suite_summary, has_geometric_means_and_the_worst_program) {
    const suite_summary *all = suite_summaries(results_of(text_format(
        "%s, %s, %s", program("lua", 1, false, timed("a", 0.5, 1, ""), timed("b", 0.8, 2, "")),
        program("jq", 1, true, timed("a", 1.28, 4, ""), timed("b", 1.25, 2, "")),
        program("jq", 2, true, timed("a", 9, 9, ""), timed("b", 9, 9, "")))));
    cr_assert_str_eq(sentence_plain(all->title),
                     "On 2 real programs a ran 1.250 times as fast as system and 1.250 as b");
    cr_assert_str_eq(row(all, 1), "a|0.800 [0.778, 0.822]|faster|1.280|1.280 jq|2.000");
    cr_assert_str_eq(row(all, 2), "b|1.000 [0.973, 1.028]|unsure|1.250|1.250 jq|2.000");
    cr_assert_null(all[1].title, "one program makes no mean");
}

Test(suite_summary, too_few_runs_or_a_failure_give_no_verdict) {
    const suite_summary *all = suite_summaries(results_of(text_format(
        "%s, %s", program("lua", 1, false, timed("a", 0.5, 1, ""), timed("b", 0.1, 1, "")),
        program("sqlite", 1, false, timed("a", 0.5, 1, "'too_few_runs': true, "),
                "{'name': 'b', 'gate': 'fail'}"))));
    cr_assert_str_eq(
        sentence_plain(all->title),
        "On 2 real programs a ran 2.000 times as fast as system, in too few runs for a verdict");
    cr_assert_str_eq(row(all, 1), "a|0.500|unsure||0.500 lua|1.000");
    cr_assert_str_eq(row(all, 2), "b||no mean|||");
}

Test(suite_summary, stands_above_the_cases_in_a_report_with_names_as_text) {
    const char *odd = timed("<i>", 0.5, 1, ""), *other = timed("b", 1, 1, "");
    json_t *results = results_of(text_format("%s, %s", program("lua", 1, false, odd, other),
                                             program("jq", 1, true, odd, other)));
    char *page;
    size_t size;
    FILE *out = open_memstream(&page, &size);
    write_html(out, results);
    fclose(out);
    arena_own(page, free);
    const char *title = strstr(page, "On 2 real programs <code>&lt;i&gt;</code> ran 2.000");
    cr_assert(title && title < strstr(page, "What won"));
    ASSERT_LACKS(page, "<i>");
}
