#include <math.h>
#include <string.h>

#include "report/studies/ablation.h"
#include "result/read.h"

static const char *value_text(const json_t *row, const char *key) {
    return *get_text(row, key) ? get_text(row, key) : "unset";
}

const char *ablation_switch_text(const json_t *row) {
    return text_format("%s: %s -> %s", get_text(row, "name"), value_text(row, "before"),
                       value_text(row, "after"));
}

const char *ablation_effect_text(const json_t *effect) {
    interval ratio;
    if (get_interval(&ratio, effect, "ratio"))
        return text_format("%s %s", format_interval(ratio), get_text(effect, "verdict"));
    return has_text(effect, "gate", "fail")      ? "FAILS the gate"
           : has_text(effect, "gate", "skipped") ? "skipped"
           : has_text(effect, "gate", "pass")    ? "passes; not timed"
                                                 : "";
}

// In the direction of turning the switch on, so a removal is read backwards.
static const char *movement_text(const json_t *row, const char *kind) {
    const json_t *moved = json_object_get(json_object_get(row, "added"), kind);
    bool backwards = !moved;
    moved = moved ? moved : json_object_get(json_object_get(row, "removed"), kind);
    double from = get_number(moved, backwards ? "to" : "from"),
           to = get_number(moved, backwards ? "from" : "to");
    if (!isfinite(from) || !isfinite(to))
        return NULL;
    char *(*format)(double) = strcmp(kind, "phase") == 0 ? format_duration : format_count;
    return text_format("%s %s -> %s", get_text(moved, "name"), format(from), format(to));
}

const char *ablation_cause_text(const json_t *row) {
    const char *phase = movement_text(row, "phase"), *count = movement_text(row, "count");
    return text_format("%s%s%s", phase ? phase : "", phase && count ? "; " : "",
                       count ? count : "");
}

static bool says(const json_t *row, const char *effect, const char *verdict_wanted) {
    return has_text(json_object_get(row, effect), "verdict", verdict_wanted);
}

static bool fails(const json_t *row, const char *effect) {
    return has_text(json_object_get(row, effect), "gate", "fail");
}

static const char *change_of(const json_t *row, const char *effect) {
    interval ratio;
    return get_interval(&ratio, json_object_get(row, effect), "ratio") ? format_change(ratio.value)
                                                                       : "not timed";
}

static const json_t *switch_named(const json_t *study, const json_t *name) {
    FOR_EACH (row, study, "switches") {
        if (has_text(row, "name", scalar_text(name)))
            return row;
    }
    return NULL;
}

static void describe_pairs(text_list *findings, text_list *explained, const json_t *study) {
    FOR_EACH (pair, study, "pairs") {
        const json_t *names = json_object_get(pair, "switches");
        const json_t *a = switch_named(study, json_array_get(names, 0)),
                     *b = switch_named(study, json_array_get(names, 1));
        if (!json_is_true(json_object_get(pair, "interacts")) && !fails(pair, "together"))
            continue;
        const char *judged = get_text(json_object_get(pair, "together"), "verdict");
        bool only_together = !says(a, "added", judged) && !says(b, "added", judged);
        const char *how = fails(pair, "together") ? "fail the gate together"
                          : only_together && says(pair, "together", "slower") ? "hurt only together"
                          : only_together && says(pair, "together", "faster") ? "help only together"
                                                                              : "interact";
        text_list_add(findings, text_format("%s and %s %s: %s as a pair, %s and %s alone.",
                                            get_text(a, "name"), get_text(b, "name"), how,
                                            change_of(pair, "together"), change_of(a, "added"),
                                            change_of(b, "added")));
        text_list_add(explained, get_text(a, "name"));
        text_list_add(explained, get_text(b, "name"));
    }
}

static void describe_switches(text_list *findings, const json_t *study) {
    text_list hurt = {0}, help = {0}, others = {0}, explained = {0};
    describe_pairs(&others, &explained, study);
    FOR_EACH (row, study, "switches") {
        const char *name = get_text(row, "name");
        bool interacts = json_is_true(json_object_get(row, "interacts"));
        const char *size =
            text_format("%s (%s)", name,
                        says(row, "added", "slower") || says(row, "added", "faster")
                            ? text_format("%s alone", change_of(row, "added"))
                            : text_format("%s when removed", change_of(row, "removed")));
        if (fails(row, "added"))
            text_list_add(findings, text_format("%s fails the gate when it is added alone.", name));
        else if (fails(study, "after") && has_text(json_object_get(row, "removed"), "gate", "pass"))
            text_list_add(findings, text_format("AFTER passes the gate without %s.", name));
        else if (fails(row, "removed") && !fails(study, "after"))
            text_list_add(findings, text_format("AFTER fails the gate without %s.", name));
        if (says(row, "added", "slower") || (!interacts && says(row, "removed", "faster")))
            text_list_add(&hurt, size);
        else if (says(row, "added", "faster") || (!interacts && says(row, "removed", "slower")))
            text_list_add(&help, size);
        if (interacts && !text_list_has(&explained, name))
            text_list_add(&others,
                          text_format("%s depends on the other switches: %s added alone, and %s "
                                      "removed alone.",
                                      name, change_of(row, "added"), change_of(row, "removed")));
    }
    if (hurt.count > 0)
        text_list_add(findings, text_format("What hurts: %s.", text_join(&hurt, ", ")));
    if (help.count > 0)
        text_list_add(findings, text_format("What helps: %s.", text_join(&help, ", ")));
    text_list_extend(findings, &others);
    if (findings->count == 0)
        text_list_add(findings, "No switch was shown to make a difference.");
}

static void describe_best(text_list *findings, const json_t *study) {
    const json_t *best = json_object_get(study, "best");
    if (!best)
        return;
    if (get_flag(json_object_get(study, "after"), "too_few_runs")) {
        text_list_add(findings, "There were too few runs to name the best combination.");
        return;
    }
    text_list reverted = get_texts(best, "reverts"), figures_seen = {0};
    const char *how = reverted.count == 0 ? "AFTER"
                      : reverted.count == json_array_size(json_object_get(study, "switches"))
                          ? "BEFORE"
                          : text_format("AFTER with %s reverted", text_join(&reverted, ", "));
    text_list_add(findings, text_format("Best: %s, which is %s.", get_text(best, "variant"), how));
    static const char *const ends[][2] = {{"over_before", "BEFORE"}, {"over_after", "AFTER"}};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        if (json_object_get(best, ends[i][0]))
            text_list_add(&figures_seen,
                          text_format("%s against %s",
                                      ablation_effect_text(json_object_get(best, ends[i][0])),
                                      ends[i][1]));
    text_list_add(findings,
                  text_format("%s by a fresh run%s%s.",
                              json_is_true(json_object_get(best, "confirmed")) ? "Confirmed"
                                                                               : "Not confirmed",
                              figures_seen.count ? ": " : "", text_join(&figures_seen, "; ")));
}

static void describe_doubt(text_list *findings, const json_t *study) {
    size_t unsure = 0, settling = 0;
    double *waits =
        arena_alloc(2 * json_array_size(json_object_get(study, "switches")), sizeof *waits);
    bool separate = false;
    FOR_EACH (row, study, "switches") {
        const json_t *effects[] = {json_object_get(row, "added"), json_object_get(row, "removed")};
        for (size_t i = 0; i < COUNT_OF(effects); i++) {
            unsure += has_text(effects[i], "verdict", "unsure");
            separate |= json_is_true(json_object_get(effects[i], "separate_build"));
            if (get_number(effects[i], "settle_seconds") > 0)
                waits[settling++] = get_number(effects[i], "settle_seconds");
        }
    }
    if (unsure > 0)
        text_list_add(
            findings,
            text_format(
                "%zu %s unsure; for %s, %s.", unsure, unsure > 1 ? "are" : "is",
                unsure > 1 ? "a typical one" : "that one",
                format_settling(settling ? stats_median(waits, settling) : INFINITY, separate)));
}

text_list ablation_findings(const json_t *study) {
    text_list findings = {0};
    describe_switches(&findings, study);
    describe_best(&findings, study);
    describe_doubt(&findings, study);
    return findings;
}

void ablation_print(FILE *out, const json_t *study) {
    const json_t *after = json_object_get(study, "after");
    fprintf(out, "%s\n",
            styled(out, BOLD,
                   text_printable(text_format("%s%s", get_text(study, "case"), on_node(study)))));
    fprintf(out, "  BEFORE  %s\n  AFTER   %s\n          %s\n\n",
            text_printable(get_text(json_object_get(study, "before"), "variant")),
            text_printable(get_text(after, "variant")), ablation_effect_text(after));
    bool any_cause = false;
    FOR_EACH (row, study, "switches")
        any_cause |= *ablation_cause_text(row) != '\0';
    grid table = {"llll", text_split("switch,added alone to BEFORE,removed alone from AFTER", ',')};
    grid_add(&table, "%s", any_cause ? "what moved" : "");
    FOR_EACH (row, study, "switches") {
        grid_add(&table, "%s", ablation_switch_text(row));
        grid_add(&table, "%s", ablation_effect_text(json_object_get(row, "added")));
        grid_add(&table, "%s", ablation_effect_text(json_object_get(row, "removed")));
        grid_add(&table, "%s", ablation_cause_text(row));
    }
    grid_print(out, &table);
    fputc('\n', out);
    text_list findings = ablation_findings(study);
    for (size_t i = 0; i < findings.count; i++)
        print_wrapped(out, 2, findings.items[i]);
    fputc('\n', out);
}
