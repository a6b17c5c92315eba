#include "report/cause.h"
#include "report/html/charts.h"
#include "report/html/sections.h"
#include "report/studies/ablation.h"
#include "report/studies/bisection.h"
#include "report/summary/headline.h"
#include "report/summary/suite.h"

static const char *link_to(const json_t *entry, size_t place) {
    return text_format("<a href=\"#case-%zu\">%s</a>", place + 1, escaped(case_title(entry)));
}

static void put_failures(FILE *out, finding_list failed) {
    if (failed.count == 0)
        return;
    fputs("<section id=failed><h2>What failed</h2>\n", out);
    for (const finding *one = failed.items; one < failed.items + failed.count; one++) {
        fputs("<div class=failure><p>", out);
        put_verdict(out, "fail");
        fprintf(out, " <b>%s</b> in %s: %s</p>", escaped(get_text(one->variant, "name")),
                link_to(one->entry, one->case_place), escaped(get_text(one->variant, "reason")));
        put_preformatted(out, "To see it again", get_text(one->variant, "replay"));
        fputs("</div>\n", out);
    }
    fputs("</section>\n", out);
}

static void put_regressions(FILE *out, finding_list slower) {
    enum { REGRESSIONS_SHOWN = 10 };
    if (slower.count == 0)
        return;
    fputs("<section id=slower><h2>What is slower</h2>\n", out);
    for (size_t i = 0; i < slower.count && i < REGRESSIONS_SHOWN; i++) {
        finding one = slower.items[i];
        const char *cause = cause_marked(one.entry, one.variant);
        fprintf(out,
                "<div class=finding><p><a href=\"#case-%zu\"><b>%s</b></a></p><p>%s</p><p>%s.</p>",
                one.case_place + 1, escaped_sentence(finding_sentence(one)),
                escaped_sentence(cause ? cause : ""),
                escaped_sentence(change_figures(one.entry, one.variant)));
        put_functions(out, one.entry, one.variant);
        fputs("</div>\n", out);
    }
    if (slower.count > REGRESSIONS_SHOWN)
        fprintf(out, "<p>The cases below have %zu more.</p>", slower.count - REGRESSIONS_SHOWN);
    fputs("</section>\n", out);
}

static void put_suites(FILE *out, const json_t *results) {
    for (const suite_summary *one = suite_summaries(results); one->title; one++) {
        fprintf(out, "<section class=suite><h2>Allocators on real programs</h2><p><b>%s.</b></p>\n",
                escaped_sentence(one->title));
        put_table(out, &one->table);
        put_sentences(out, &one->notes);
        fputs("</section>\n", out);
    }
}

static void put_bisection(FILE *out, const json_t *results, const bisection_account *search) {
    fprintf(out, "<section id=bisection><h2>Bisection</h2><p>%s</p>\n",
            escaped_sentence(search->summary));
    for (size_t i = 0; i < search->count; i++) {
        const bisection_finding *one = &search->findings[i];
        const char *cause = cause_marked(one->race, case_variant(one->race, 1));
        fprintf(out, "<div class=finding><p><b>%s</b></p>", escaped_sentence(bisection_title(one)));
        put_sentences(out, &one->notes);
        FOR_EACH (entry, results, "cases")
            if (entry == one->race)
                fprintf(out, "<p>%s See %s.</p>", escaped_sentence(cause ? cause : ""),
                        link_to(entry, entry_place));
        put_preformatted(out, "To see it again", one->repeat);
        fputs("</div>\n", out);
    }
    put_sentences(out, &search->notes);
    fputs("</section>\n", out);
}

void section_summary(FILE *out, const json_t *results) {
    const json_t *study = result_ablation(results, 0);
    bisection_account search = bisection_explain(results);
    if (search.summary) {
        put_bisection(out, results, &search);
        return;
    }
    if (json_array_size(json_object_get(results, "cases")) == 0 &&
        (json_object_get(results, "calibration") || json_object_get(results, "fuzzing")))
        return;
    put_failures(out, findings_failed(results));
    put_suites(out, results);
    put_regressions(out, findings_judged(results, "slower"));
    fputs("<section id=won><h2>What won</h2>\n", out);
    size_t timed = 0;
    FOR_EACH (entry, study ? NULL : results, "cases") {
        if (!case_baseline(entry))
            continue;
        fputs(timed++ ? "" : "<ul class=outcomes>", out);
        fprintf(out, "<li>%s<span>%s</span></li>\n", link_to(entry, entry_place),
                escaped_sentence(outcome_sentence(entry)));
    }
    for (size_t i = 0; result_ablation(results, i); i++) {
        const json_t *own = result_ablation(results, i);
        text_list findings = ablation_findings(own);
        if (result_ablation(results, 1))
            fprintf(out, "<h4>%s%s</h4>", escaped(get_text(own, "case")), escaped(on_node(own)));
        put_list(out, &findings);
    }
    fprintf(out, "%s<p>%s.</p>",
            timed   ? "</ul>"
            : study ? ""
                    : "<p>Nothing was timed.</p>",
            gate_tally(results));
    text_list caveats = run_caveats(results);
    put_list(out, &caveats);
    fputs("</section>\n", out);
}

static void put_effects(FILE *out, const json_t *study, const char *key, const char *heading,
                        double margin) {
    ratio_row *rows =
        arena_alloc(json_array_size(json_object_get(study, "switches")), sizeof *rows);
    size_t count = 0;
    FOR_EACH (row, study, "switches") {
        if (json_object_get(row, key))
            rows[count++] = (ratio_row){ablation_switch_text(row), "", json_object_get(row, key)};
    }
    if (count == 0)
        return;
    fprintf(out, "<h4>%s</h4>", heading);
    chart_ratios(out, rows, count, margin);
}

static void put_ablation(FILE *out, const json_t *results, size_t place) {
    const json_t *study = result_ablation(results, place);
    double margin = get_number(json_array_get(json_object_get(results, "cases"), 0), "margin");
    const json_t *after = json_object_get(study, "after");
    fprintf(out, "%s<h3>%s%s</h3>\n",
            place ? "<section>" : "<h2>Ablation</h2><section id=ablation>",
            escaped(get_text(study, "case")), escaped(on_node(study)));
    put_preformatted(out, "BEFORE", get_text(json_object_get(study, "before"), "variant"));
    put_preformatted(out, text_format("AFTER: %s", ablation_effect_text(after)),
                     get_text(after, "variant"));
    put_effects(out, study, "added", "Added alone to BEFORE <small>to the right, it hurts</small>",
                margin);
    put_effects(out, study, "removed",
                "Removed alone from AFTER <small>to the left, it was hurting</small>", margin);
    text_list causes = {0};
    FOR_EACH (row, study, "switches") {
        if (*ablation_cause_text(row))
            text_list_add(&causes, text_format("With %s: %s", get_text(row, "name"),
                                               ablation_cause_text(row)));
    }
    fputs(causes.count ? "<h4>What moved</h4>" : "", out);
    put_list(out, &causes);
    put_preformatted(out, "To repeat it", get_text(json_object_get(results, "context"), "command"));
    fputs("</section>\n", out);
}

void section_ablation(FILE *out, const json_t *results) {
    for (size_t i = 0; result_ablation(results, i); i++)
        put_ablation(out, results, i);
}
