#include "report/studies/bisection.h"

#include <math.h>

#include "report/cause.h"
#include "report/profile.h"
#include "report/summary/sentence.h"
#include "report/table.h"

static const char *change_of(const json_t *span) {
    interval ratio;
    if (!get_interval(&ratio, span, "ratio"))
        return "not timed";
    return text_format("%s [%s, %s]", format_change(ratio.value), format_change(ratio.low),
                       format_change(ratio.high));
}

static const char *commit_of(const json_t *holder, const char *key) {
    return named(text_format("%.10s", get_text(holder, key)));
}

static const char *range_of(const json_t *span) {
    return named(text_format("%.10s..%.10s", get_text(span, "against"), get_text(span, "commit")));
}

static const char *commits_text(double count) {
    return text_format("%.0f commit%s", count, count == 1 ? "" : "s");
}

static const char *doubt_of(const json_t *finding) {
    static const char *const doubts[][2] = {
        {"skipped", "The commits before the last do not build or do not pass, so it may be any."},
        {"branch", "The last is a merge, whose branch could be neither blamed nor cleared."},
        {"spread", "No commit stands out. It may be many small steps, or need more --time."},
        {"layout", "The commits around it do not show the slowdown, so it may be the luck of one "
                   "build's layout."},
        {"end", "It is small, and at an end of the range, where it cannot be told from the luck of "
                "one build's layout. Widen the range."},
        {"unconfirmed", "Its race with its parent stayed open; try more --time."},
        {"flaky", "The failure comes and goes, so its cause may be any earlier commit too. Make "
                  "the command repeat its work until it fails every time."}};
    for (size_t i = 0; i < COUNT_OF(doubts); i++)
        if (has_text(finding, "doubt", doubts[i][0]))
            return doubts[i][1];
    return text_printable(get_text(finding, "doubt"));
}

static bisection_finding explain_finding(const json_t *result, const json_t *finding) {
    bisection_finding made = {!json_object_get(finding, "doubt"),
                              .repeat = get_text(finding, "repeat")};
    double suspects = get_number(finding, "suspect_count");
    made.headline = suspects > 1
                        ? text_format("%s, which is %s", range_of(finding), commits_text(suspects))
                        : text_format("%s %s (%s)", commit_of(finding, "commit"),
                                      named(get_text(finding, "subject")),
                                      text_printable(get_text(finding, "date")));
    text_list_add(&made.notes,
                  json_object_get(finding, "failure")
                      ? text_format("It fails: %s", named(get_text(finding, "failure")))
                      : text_format("It changes the time by %s.", change_of(finding)));
    if (!made.is_sure)
        text_list_add(&made.notes, doubt_of(finding));
    else if (get_flag(finding, "merge"))
        text_list_add(&made.notes, "It is a merge, and its branch does not show this by itself.");
    FOR_EACH (entry, result, "cases")
        if (*get_text(entry, "stage") && has_text(finding, "stage", get_text(entry, "stage")))
            made.race = entry;
    return made;
}

static const char *summary_of(const json_t *section) {
    if (has_text(section, "outcome", "stopped") || !json_object_get(section, "outcome"))
        return "The search was stopped. The same command with --resume goes on from there.";
    const char *ends =
        text_format("From %s to %s, which is %s,", commit_of(section, "good"),
                    commit_of(section, "bad"), commits_text(get_number(section, "commits")));
    if (has_text(section, "outcome", "wrong"))
        return text_format("%s it became wrong.", ends);
    if (!json_object_get(section, "ratio"))
        return text_format("%s it could not be timed.", ends);
    return text_format("%s the time changed by %s.%s", ends, change_of(section),
                       has_text(section, "outcome", "slower") ? ""
                       : has_text(section, "outcome", "unsure")
                           ? " It may or may not be slower; try more --time."
                           : " There is no slowdown to trace.");
}

bisection_account bisection_explain(const json_t *result) {
    const json_t *section = json_object_get(result, "bisection");
    if (!section)
        return (bisection_account){0};
    bisection_account made = {summary_of(section),
                              .count = json_array_size(json_object_get(section, "findings"))};
    made.findings = arena_alloc(made.count + 1, sizeof *made.findings);
    FOR_EACH (finding, section, "findings")
        made.findings[finding_place] = explain_finding(result, finding);
    FOR_EACH (range, section, "recoveries")
        text_list_add(&made.notes, text_format("%s won time back, %s, and may hide a slowdown.",
                                               range_of(range), change_of(range)));
    FOR_EACH (range, section, "unsettled")
        text_list_add(&made.notes, text_format("Another slowdown is not ruled out in %s: %s.",
                                               range_of(range), change_of(range)));
    return made;
}

const char *bisection_title(const bisection_finding *one) {
    return text_format("%s: %s", one->is_sure ? "Guilty" : "Unsure", one->headline);
}

static void print_notes(FILE *out, int indent, const text_list *notes) {
    for (size_t i = 0; i < notes->count; i++)
        print_wrapped(out, indent, sentence_plain(notes->items[i]));
}

void bisection_print(FILE *out, const json_t *result) {
    bisection_account all = bisection_explain(result);
    if (!all.summary)
        return;
    fputc('\n', out);
    print_wrapped(out, 0, sentence_plain(all.summary));
    for (const bisection_finding *one = all.findings; one < all.findings + all.count; one++) {
        fprintf(out, "\n%s %s\n",
                one->is_sure ? styled(out, RED, "Guilty:") : styled(out, YELLOW, "Unsure:"),
                sentence_plain(one->headline));
        print_notes(out, 2, &one->notes);
        fprintf(out, "  To see it again: %s\n\n", text_printable(one->repeat));
        if (!one->race)
            continue;
        table_print(out, one->race, false);
        profile_print(out, one->race);
        cause_print(out, one->race);
    }
    print_notes(out, 0, &all.notes);
}
