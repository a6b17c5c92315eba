#include "report/triage.h"

#include <inttypes.h>
#include <string.h>

#include "report/format.h"
#include "report/results.h"

enum { COLUMN = 13, OUTPUT_LINES = 5 };

static const char *verdict_on(const triage_switch *one) {
    return one->passing.count ? "matters" : one->failing.count ? "innocent" : "untried";
}

// With the count in its place, if it is one of them.
static settings smallest_params(const triage *work, const triage_words *words) {
    settings params = work->smallest.params;
    if (words->count_is_parameter && words->counted)
        settings_put(&params, words->counted, text_format("%" PRIu64, work->smallest.count),
                     &(reason){""});
    return params;
}

static void print_lines(FILE *out, const char *label, const text_list *lines) {
    for (size_t i = 0; i < lines->count; i++)
        print_entry(out, 2, COLUMN, i == 0 ? label : "", lines->items[i]);
}

static text_list last_lines(const char *text) {
    text_list lines = text_split(text, '\n');
    size_t end = lines.count - (lines.items[lines.count - 1][0] == '\0');
    size_t first = end > OUTPUT_LINES ? end - OUTPUT_LINES : 0;
    return (text_list){lines.items + first, end - first};
}

static text_list describe_smallest(const triage *work, const triage_words *words) {
    text_list lines = {0}, parts = {0};
    settings params = smallest_params(work, words);
    if (work->smallest.count > 0 && !words->count_is_parameter)
        text_list_add(&parts, text_format("%s=%" PRIu64, words->counted, work->smallest.count));
    for (size_t i = 0; i < params.count && (work->number_count > 0 || work->smallest.count > 0);
         i++)
        if (params.items[i].value[0])
            text_list_add(&parts,
                          text_format("%s=%s", params.items[i].name, params.items[i].value));
    text_list_add(&lines, parts.count ? text_join(&parts, " ") : "it has nothing to shrink");
    if (work->units_passed > 0 && !work->cut_short)
        text_list_add(&lines, text_format("the %" PRIu64 " %ss before the last iteration pass",
                                          work->units_passed, words->unit));
    if (work->cut_short)
        text_list_add(&lines, "the time ran out; with more --time it may shrink further");
    return lines;
}

static text_list describe_switches(const triage *work) {
    text_list lines = {0};
    for (const triage_switch *one = work->switches; one < work->switches + work->switch_count;
         one++) {
        const char *detail =
            one->passing.count ? text_format("it passes with %s", text_join(&one->passing, " or "))
            : one->failing.count
                ? text_format("it also fails with %s", text_join(&one->failing, " or "))
            : one->others.count ? "no other value could be run"
                                : text_format("name its values with --env %s=A,B", one->name);
        text_list_add(&lines,
                      text_format("%s=%s %s%s: %s", one->name, one->value,
                                  one->passing.count ? "" : "is ", verdict_on(one), detail));
    }
    if (work->passes_with_all_changed)
        text_list_add(&lines, "but it passes with all of them changed, so more than one is enough "
                              "to cause it");
    if (lines.count == 0)
        text_list_add(&lines, "none are known; name them with --env NAME=A,B");
    return lines;
}

static const char *describe_baseline(const triage *work, const triage_words *words) {
    const attempt *ran = &work->baseline;
    if (!words->baseline)
        return "this is the baseline";
    if (ran->outcome == GATE_PASS)
        return text_format("%s passes", words->baseline);
    return text_format("%s %s: %s", words->baseline,
                       ran->outcome == GATE_FAIL ? "fails too" : "gives no answer", ran->reason);
}

void triage_print(FILE *out, const triage *work, const triage_words *words) {
    const attempt *failure = &work->failure;
    fprintf(out, "%s\n", styled(out, BOLD, text_printable(words->title)));
    if (failure->outcome != GATE_FAIL) {
        print_wrapped(
            out, 2,
            text_format(failure->outcome == GATE_PASS ? "no failure in %s" : "skipped: %s",
                        failure->reason));
        return;
    }
    print_entry(out, 2, COLUMN, "failure", failure->reason);
    text_list output = failure->last_words ? last_lines(failure->last_words) : (text_list){0},
              smallest = describe_smallest(work, words), switches = describe_switches(work);
    print_lines(out, "output", &output);
    print_lines(out, "backtrace", &work->backtrace);
    print_entry(out, 2, COLUMN, "repeats",
                text_format("%s: %u of %u runs failed",
                            work->failures == work->runs ? "yes" : "not always", work->failures,
                            work->runs));
    print_lines(out, "smallest", &smallest);
    print_lines(out, "switches", &switches);
    print_entry(out, 2, COLUMN, "baseline", describe_baseline(work, words));
    // Whole, so that they can be copied.
    if (words->command)
        fprintf(out, "  %-*s%s\n", COLUMN - 2, "command", text_printable(words->command));
    fprintf(out, "replay: %s\n", text_printable(words->replay));
}

json_t *triage_json(const triage *work, const triage_words *words) {
    json_t *found = json_object();
    set_text(found, "of", words->title);
    set_text(found, "gate", gate_name(work->failure.outcome));
    if (work->failure.outcome != GATE_PASS)
        set_text(found, "reason", work->failure.reason);
    if (work->failure.outcome != GATE_FAIL)
        return found;
    json_t *params = json_object(), *switches = json_object();
    settings smallest = smallest_params(work, words);
    for (size_t i = 0; i < smallest.count; i++)
        set_text(params, text_as_utf8(smallest.items[i].name, strlen(smallest.items[i].name)),
                 smallest.items[i].value);
    for (const triage_switch *one = work->switches; one < work->switches + work->switch_count;
         one++)
        set_text(switches, text_as_utf8(one->name, strlen(one->name)), verdict_on(one));
    json_object_update_new(
        found, json_pack("{sosisisosbsosb}", "backtrace", texts_of(&work->backtrace), "runs",
                         (int)work->runs, "failures", (int)work->failures, "params", params,
                         "cut_short", work->cut_short, "switches", switches,
                         "passes_with_all_changed", work->passes_with_all_changed));
    if (work->smallest.count > 0)
        json_object_set_new(found, "count", json_integer((json_int_t)work->smallest.count));
    if (words->baseline)
        set_text(found, "baseline", gate_name(work->baseline.outcome));
    set_text(found, "replay", words->replay);
    return found;
}
