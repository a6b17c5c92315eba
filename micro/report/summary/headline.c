#include "report/summary/headline.h"

#include <math.h>
#include <stdlib.h>

#include "report/studies/bisection.h"
#include "report/summary/functions.h"
#include "result/memory.h"

static finding_list variants_with(const json_t *results, const char *key, const char *text) {
    GArray *found = g_array_new(false, false, sizeof(finding));
    FOR_EACH (entry, results, "cases") {
        FOR_EACH (variant, json_object_get(entry, "not_run") ? NULL : entry, "variants") {
            finding one = {entry, variant, entry_place};
            if (has_text(variant, key, text))
                g_array_append_val(found, one);
        }
    }
    finding_list list = {.count = found->len};
    list.items = arena_own(g_array_free(found, false), g_free);
    return list;
}

static double ratio_of(const json_t *judged) {
    interval ratio;
    return get_interval(&ratio, judged, "ratio") ? ratio.value : 1;
}

static int by_size_of_change(const void *left, const void *right) {
    const finding *a = left, *b = right;
    double x = fabs(log(ratio_of(a->variant))), y = fabs(log(ratio_of(b->variant)));
    return x != y ? (x < y) - (x > y) : (int)a->case_place - (int)b->case_place;
}

finding_list findings_failed(const json_t *results) {
    return variants_with(results, "gate", "fail");
}

finding_list findings_judged(const json_t *results, const char *judged) {
    finding_list list =
        variants_with(result_ablation(results, 0) ? NULL : results, "verdict", judged);
    if (list.count > 0)
        qsort(list.items, list.count, sizeof *list.items, by_size_of_change);
    return list;
}

static const char *in_case(const json_t *entry) {
    return has_text(entry, "name", program_case.name)
               ? ""
               : text_format(" in %s", named(case_title(entry)));
}

const char *finding_sentence(finding one) {
    const char *subject = variant_named(one.entry, one.variant);
    if (has_text(one.variant, "gate", "fail"))
        return text_format("%s fails its gate%s", subject, in_case(one.entry));
    return text_format("%s%s",
                       change_sentence(subject, ratio_of(one.variant),
                                       variant_named(one.entry, case_baseline(one.entry))),
                       in_case(one.entry));
}

static const char *first_of(finding_list list, const char *rest) {
    const char *first = finding_sentence(list.items[0]);
    return list.count > 1 ? text_format("%s (1 of %zu %s)", first, list.count, rest) : first;
}

static const char *ablation_headline(const json_t *study) {
    const json_t *after = json_object_get(study, "after");
    const char *changed = named(get_text(after, "variant")),
               *before = named(get_text(json_object_get(study, "before"), "variant"));
    if (has_text(after, "verdict", "slower") || has_text(after, "verdict", "faster"))
        return change_sentence(changed, ratio_of(after), before);
    return text_format("%s %s %s", changed,
                       has_text(after, "verdict", "same") ? "is the same as"
                                                          : "was not shown to differ from",
                       before);
}

// Of the variant whose instructions changed most, or NULL.
static const char *counts_headline(const json_t *results) {
    const char *sentence = NULL;
    double largest = -1;
    FOR_EACH (entry, results, "cases") {
        const json_t *baseline = counts_baseline(entry);
        FOR_EACH (variant, entry, "variants") {
            double ratio = get_number(json_object_get(variant, "counts"), "instructions") /
                           get_number(json_object_get(baseline, "counts"), "instructions");
            if (variant == baseline || !is_sane_figure(ratio) || fabs(log(ratio)) <= largest)
                continue;
            largest = fabs(log(ratio));
            sentence = text_format("Instructions change by %s from %s to %s%s",
                                   format_change(ratio), variant_named(entry, baseline),
                                   variant_named(entry, variant), in_case(entry));
        }
    }
    return sentence;
}

static const char *good_news(const json_t *results, finding_list baselines) {
    if (baselines.count == 1)
        return text_format("%s%s", outcome_sentence(baselines.items->entry),
                           in_case(baselines.items->entry));
    size_t faster = findings_judged(results, "faster").count,
           same = findings_judged(results, "same").count,
           unsure = findings_judged(results, "unsure").count;
    if (faster + same + unsure == 0)
        return "Nothing was compared";
    return text_format("Nothing %s slower: %zu faster, %zu the same, %zu unsure",
                       unsure ? "was shown to be" : "is", faster, same, unsure);
}

// Of the largest rise that has a verdict, or "".
static const char *memory_news(const json_t *results) {
    const char *news = "";
    double largest = 1;
    FOR_EACH_MEASURE (measure) {
        finding_list larger = variants_with(results, measure->verdict, "larger");
        for (size_t i = 0; i < larger.count; i++) {
            const finding *one = &larger.items[i];
            double ratio = memory_ratio(one->entry, one->variant, measure);
            if (!(ratio > largest))
                continue;
            largest = ratio;
            news = text_format(". %s has %.2f times the %s memory of %s%s",
                               variant_named(one->entry, one->variant), ratio, measure->name,
                               variant_named(one->entry, case_baseline(one->entry)),
                               in_case(one->entry));
        }
    }
    return news;
}

const char *headline(const json_t *results) {
    finding_list failed = findings_failed(results), slower = findings_judged(results, "slower"),
                 baselines = findings_judged(results, "baseline");
    const json_t *triage = json_object_get(results, "triage"),
                 *fuzzing = json_object_get(results, "fuzzing");
    size_t passed = variants_with(results, "gate", "pass").count;
    bisection_account search = bisection_explain(results);
    if (search.summary)
        return search.count > 0 ? bisection_title(search.findings) : "No commit was blamed";
    if (failed.count > 0)
        return first_of(failed, "failures");
    if (slower.count > 0)
        return first_of(slower, "that are slower");
    if (result_ablation(results, 0))
        return result_ablation(results, 1) ? "Ablations"
                                           : ablation_headline(result_ablation(results, 0));
    if (baselines.count > 0)
        return text_format("%s%s", good_news(results, baselines), memory_news(results));
    if (triage || fuzzing)
        return text_format("%s %s", triage ? "Triage of" : "Fuzzing",
                           named(triage ? get_text(triage, "of") : get_text(fuzzing, "target")));
    if (json_object_get(results, "calibration"))
        return "Calibration";
    if (counts_headline(results))
        return counts_headline(results);
    return passed > 0 ? text_format("Nothing failed, and %zu passed", passed)
                      : "Nothing was checked or measured";
}

static size_t count_not_run(const json_t *results) {
    size_t count = 0;
    FOR_EACH (entry, results, "cases")
        if (json_object_get(entry, "not_run"))
            count += json_array_size(json_object_get(entry, "variants"));
    return count;
}

const char *gate_tally(const json_t *results) {
    size_t not_run = count_not_run(results);
    return text_format("Gate: %zu passed, %zu failed, %zu skipped%s",
                       variants_with(results, "gate", "pass").count, findings_failed(results).count,
                       variants_with(results, "gate", "skipped").count,
                       not_run ? text_format(", %zu not run", not_run) : "");
}

text_list run_caveats(const json_t *results) {
    enum { EXCUSES_SHOWN = 10 };
    text_list caveats = {0};
    FOR_EACH (entry, results, "cases") {
        if (*get_text(entry, "not_run") && caveats.count < EXCUSES_SHOWN)
            text_list_add_new(
                &caveats, text_format("Not run: %s", text_printable(get_text(entry, "not_run"))));
    }
    if (json_is_false(json_object_get(results, "complete")) && count_not_run(results) == 0)
        text_list_add(&caveats, "The run stopped early, so some cases are missing.");
    FOR_EACH (warning, results, "warnings")
        text_list_add(&caveats, text_format("Warning: %s", text_printable(scalar_text(warning))));
    return caveats;
}

// Where they differ, each comes with the variants that it built.
static void add_compilers(text_list *lines, const json_t *results) {
    enum { COMPILERS_SHOWN = 8 };
    text_list compilers = {0};
    finding_list passed = variants_with(results, "gate", "pass");
    for (size_t i = 0; i < passed.count && compilers.count < COMPILERS_SHOWN; i++)
        if (*get_text(passed.items[i].variant, "compiler"))
            text_list_add_new(&compilers, get_text(passed.items[i].variant, "compiler"));
    for (size_t i = 0; i < compilers.count; i++) {
        finding_list built = variants_with(results, "compiler", compilers.items[i]);
        text_list names = {0};
        for (size_t j = 0; j < built.count && names.count < VARIANTS_MAX; j++)
            text_list_add_new(&names, named(get_text(built.items[j].variant, "name")));
        text_list_add(lines, text_format("Compiler%s: %s",
                                         built.count < passed.count
                                             ? text_format(" of %s", sentence_list(&names))
                                             : "",
                                         named(compilers.items[i])));
    }
}

text_list run_origin(const json_t *results) {
    const json_t *context = json_object_get(results, "context");
    const char *commit = get_text(context, "user_commit"),
               *branch = get_text(context, "user_branch");
    size_t nodes = json_object_size(json_object_get(results, "nodes"));
    text_list lines = {0};
    if (*commit)
        text_list_add(
            &lines,
            text_format("Commit: %s%s%s", named(text_format("%.12s", commit)),
                        *branch ? text_format(" on %s", named(branch)) : "",
                        get_flag(context, "user_dirty") ? ", with uncommitted changes" : ""));
    add_compilers(&lines, results);
    if (nodes > 0)
        text_list_add(&lines, text_format("Nodes: %zu", nodes));
    else if (*get_text(context, "cpu"))
        text_list_add(&lines, text_format("Machine: %s", named(get_text(context, "cpu"))));
    return lines;
}
