#include "report/studies/triage.h"

#include "report/format.h"

enum { COLUMN = 13, OUTPUT_LINES = 5 };

static void print_lines(FILE *out, const char *label, text_list lines) {
    for (size_t i = 0; i < lines.count; i++)
        print_entry(out, 2, COLUMN, i == 0 ? label : "", lines.items[i]);
}

// A program's count is one of its parameters.
static text_list describe_smallest(const json_t *section) {
    text_list lines = {0}, parts = {0};
    const char *count = scalar_text(json_object_get(section, "count")),
               *passed = scalar_text(json_object_get(section, "units_passed"));
    if (*count && !*get_text(section, "command"))
        text_list_add(&parts, text_format("iterations=%s", count));
    if (get_flag(section, "can_shrink") && *case_params(section, NULL))
        text_list_add(&parts, case_params(section, NULL));
    text_list_add(&lines, parts.count ? text_join(&parts, " ") : "it has nothing to shrink");
    if (*passed)
        text_list_add(&lines, text_format("the %s %ss before the last iteration pass", passed,
                                          get_text(section, "unit")));
    if (get_flag(section, "cut_short"))
        text_list_add(&lines, "the time ran out; with more --time it may shrink further");
    return lines;
}

static text_list describe_switches(const json_t *section) {
    text_list lines = {0};
    FOR_EACH (one, section, "tried") {
        const char *name = get_text(one, "name");
        text_list passing = get_texts(one, "passing"), failing = get_texts(one, "failing");
        const char *detail =
            passing.count   ? text_format("it passes with %s", text_join(&passing, " or "))
            : failing.count ? text_format("it also fails with %s", text_join(&failing, " or "))
            : json_object_get(one, "others")
                ? "no other value could be run"
                : text_format("name its values with --env %s=A,B", name);
        text_list_add(&lines,
                      text_format("%s=%s %s%s: %s", name, get_text(one, "value"),
                                  passing.count ? "" : "is ",
                                  get_text(json_object_get(section, "switches"), name), detail));
    }
    if (get_flag(section, "passes_with_all_changed"))
        text_list_add(&lines, "but it passes with all of them changed, so more than one is enough "
                              "to cause it");
    if (lines.count == 0)
        text_list_add(&lines, "none are known; name them with --env NAME=A,B");
    return lines;
}

static const char *describe_baseline(const json_t *section) {
    const char *name = get_text(section, "baseline_name");
    if (!json_object_get(section, "baseline"))
        return "this is the baseline";
    if (has_text(section, "baseline", "pass"))
        return text_format("%s passes", name);
    return text_format("%s %s: %s", name,
                       has_text(section, "baseline", "fail") ? "fails too" : "gives no answer",
                       get_text(section, "baseline_reason"));
}

void triage_print(FILE *out, const json_t *section) {
    fprintf(out, "%s\n", styled(out, BOLD, text_printable(get_text(section, "of"))));
    if (!has_text(section, "gate", "fail")) {
        print_wrapped(out, 2,
                      has_text(section, "gate", "pass")
                          ? text_format("no failure in %s", get_text(section, "searched"))
                          : text_format("skipped: %s", get_text(section, "reason")));
        return;
    }
    double runs = get_number(section, "runs"), failures = get_number(section, "failures");
    print_entry(out, 2, COLUMN, "failure", get_text(section, "reason"));
    print_lines(out, "output", last_lines(get_text(section, "last_words"), OUTPUT_LINES));
    print_lines(out, "backtrace", get_texts(section, "backtrace"));
    print_entry(out, 2, COLUMN, "repeats",
                text_format("%s: %.0f of %.0f runs failed", failures == runs ? "yes" : "not always",
                            failures, runs));
    print_lines(out, "smallest", describe_smallest(section));
    print_lines(out, "switches", describe_switches(section));
    print_entry(out, 2, COLUMN, "baseline", describe_baseline(section));
    // Whole, so that they can be copied.
    if (*get_text(section, "command"))
        fprintf(out, "  %-*s%s\n", COLUMN - 2, "command",
                text_printable(get_text(section, "command")));
    fprintf(out, "replay: %s\n", text_printable(get_text(section, "replay")));
}
