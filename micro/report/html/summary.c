#include <math.h>

#include "report/ablation.h"
#include "report/html/charts.h"
#include "report/html/sections.h"

static const char *link_to(const json_t *entry, size_t place) {
    return text_format("<a href=\"#case-%zu\">%s</a>", place + 1, escaped(case_title(entry)));
}

static void put_failures(FILE *out, const json_t *results) {
    enum { EXCUSES_SHOWN = 10 };
    size_t failed = 0, passed = 0, skipped = 0, not_run = 0;
    text_list warnings = {0};
    fputs("<section id=failed><h2>What failed</h2>\n", out);
    FOR_EACH (entry, results, "cases") {
        const char *excuse = get_text(entry, "not_run");
        if (*excuse && warnings.count < EXCUSES_SHOWN)
            text_list_add_new(&warnings, text_format("Not run: %s", excuse));
        FOR_EACH (variant, entry, "variants") {
            ++*(*excuse                             ? &not_run
                : has_text(variant, "gate", "fail") ? &failed
                : has_text(variant, "gate", "pass") ? &passed
                                                    : &skipped);
            if (!has_text(variant, "gate", "fail"))
                continue;
            fputs("<div class=failure><p>", out);
            put_verdict(out, "fail");
            fprintf(out, " <b>%s</b> in %s: %s</p>", escaped(get_text(variant, "name")),
                    link_to(entry, entry_place), escaped(get_text(variant, "reason")));
            put_preformatted(out, "To see it again", get_text(variant, "replay"));
            fputs("</div>\n", out);
        }
    }
    fprintf(out, "<p>%sGate: %zu passed, %zu failed, %zu skipped%s.</p>\n",
            failed ? "" : "Nothing. ", passed, failed, skipped,
            not_run ? text_format(", %zu not run", not_run) : "");
    if (json_is_false(json_object_get(results, "complete")) && !not_run)
        text_list_add(&warnings, "The run stopped early, so some cases are missing.");
    FOR_EACH (warning, results, "warnings")
        text_list_add(&warnings, text_format("Warning: %s", scalar_text(warning)));
    put_list(out, &warnings);
    fputs("</section>\n", out);
}

// The fastest of those called faster, or NULL.
static const json_t *winner_of(const json_t *entry, interval *best) {
    const json_t *winner = NULL;
    FOR_EACH (variant, entry, "variants") {
        interval ratio;
        if (has_text(variant, "verdict", "faster") && get_interval(&ratio, variant, "ratio") &&
            (!winner || ratio.value < best->value)) {
            winner = variant;
            *best = ratio;
        }
    }
    return winner;
}

static void put_outcome(FILE *out, const json_t *entry, size_t place) {
    size_t compared = 0, slower = 0, same = 0;
    FOR_EACH (variant, entry, "variants") {
        compared += json_object_get(variant, "ratio") != NULL;
        slower += has_text(variant, "verdict", "slower");
        same += has_text(variant, "verdict", "same");
    }
    const char *baseline = escaped(get_text(case_baseline(entry), "name"));
    interval best;
    const json_t *winner = winner_of(entry, &best);
    fprintf(out, "<li>%s<span>", link_to(entry, place));
    if (winner)
        fprintf(out, "<b>%s</b> is %s times as fast as %s", escaped(get_text(winner, "name")),
                format_number(1 / best.value), baseline);
    else if (compared == 0)
        fprintf(out, "only %s was timed", baseline);
    else if (slower == compared)
        fprintf(out, "<b>%s</b>, the baseline, beat the rest", baseline);
    else
        fprintf(out, "nothing %s faster than %s",
                slower + same == compared ? "is" : "was shown to be", baseline);
    fputs("</span></li>\n", out);
}

void section_summary(FILE *out, const json_t *results) {
    const json_t *study = result_ablation(results, 0);
    if (json_array_size(json_object_get(results, "cases")) == 0 &&
        (json_object_get(results, "calibration") || json_object_get(results, "fuzzing")))
        return;
    put_failures(out, results);
    fputs("<section id=won><h2>What won</h2>\n", out);
    size_t timed = 0;
    FOR_EACH (entry, study ? NULL : results, "cases") {
        if (!case_baseline(entry))
            continue;
        fputs(timed++ ? "" : "<ul class=outcomes>", out);
        put_outcome(out, entry, entry_place);
    }
    for (size_t i = 0; result_ablation(results, i); i++) {
        const json_t *own = result_ablation(results, i);
        text_list findings = ablation_findings(own);
        if (result_ablation(results, 1))
            fprintf(out, "<h4>%s%s</h4>", escaped(get_text(own, "case")), escaped(on_node(own)));
        put_list(out, &findings);
    }
    fputs(timed   ? "</ul></section>\n"
          : study ? "</section>\n"
                  : "<p>Nothing was timed.</p></section>\n",
          out);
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
