#include "report/table.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { OUTPUT_LINES_ON_FAILURE = 3, NOTE_WIDTH = 80, NAME_WIDTH_MAX = 40 };
// Of a timed row, beside its name and time: the indents, ratio and verdict, and each further
// column.
enum { VERDICT_WIDTH = 40, EXTRA_WIDTH = 10 };

char *trial_title(const trial *run) {
    char *title = text_format("%s", run->declared->name);
    for (const setting *param = run->params.items; param < run->params.items + run->params.count;
         param++)
        if (param->value[0])
            title = text_format("%s %s=%s", title, param->name, param->value);
    return text_printable(run->stage ? text_format("%s (%s)", title, run->stage) : title);
}

typedef struct {
    FILE *out;
    int name_width, time_width;
    bool whole_programs; // whose CPU time gets a column
    bool brief;          // the terminal has no room for anything after the verdict
} layout;

static void print_note(const layout *at, const char *text) {
    if (fits_terminal(at->out, at->name_width + 4 + text_width(text_printable(text))))
        fprintf(at->out, "  %*s  %s\n", at->name_width, "",
                styled(at->out, DIM, text_printable(text)));
    else
        print_wrapped(at->out, at->name_width + 4, text);
}

// `label` may be styled, and `length` is what shows of it.
static void print_labelled(const layout *at, const char *label, size_t length, const char *text) {
    fputs(label, at->out);
    print_continued(at->out, at->name_width + 4 + (int)length, at->name_width + 4,
                    text_format(" %s", text));
}

static void print_figures(const layout *at, const figures *list, bool durations) {
    text_list parts = {0};
    for (size_t i = 0; i < list->count; i++) {
        double value = list->items[i].value;
        text_list_add(&parts, text_format("%s %s", list->items[i].name,
                                          durations ? format_duration(value) : format_fact(value)));
    }
    for (size_t first = 0, end; first < parts.count; first = end) {
        int width = at->name_width + 4 + text_width(parts.items[first]);
        for (end = first + 1;
             end < parts.count && (width += 2 + text_width(parts.items[end])) <= NOTE_WIDTH;)
            end++;
        print_note(at, text_join(&(text_list){parts.items + first, end - first}, ", "));
    }
}

static void print_timing(const layout *at, const contender *one) {
    const char *ratio = "", *judged = verdict_name(one->verdict);
    if (one->verdict != VERDICT_BASELINE)
        ratio = format_interval(one->ratio);
    style how = one->verdict == VERDICT_FASTER   ? GREEN
                : one->verdict == VERDICT_SLOWER ? YELLOW
                                                 : PLAIN;
    fprintf(at->out, "%*s  %-24s  %s", at->time_width, format_duration(one->ns_per_unit), ratio,
            styled(at->out, how, text_format("%-*s", at->brief ? 0 : 8, judged)));
    if (!at->brief)
        fprintf(at->out, " %9s %9s%s", format_peak(one->peak_bytes, one->peak_is_a_bound),
                format_number(one->page_faults),
                at->whole_programs ? text_format(" %9s", format_duration(one->cpu_ns)) : "");
    fputc('\n', at->out);
    if (one->too_few_runs)
        print_note(at, format_too_few((double)one->rounds, one->confidence));
    if (one->verdict == VERDICT_UNSURE)
        print_note(at, format_settling(one->settle_seconds, one->separate_build));
    if (one->judged_on_totals)
        print_note(at, STALLS_NOTE);
    if (one->phases.count > (at->whole_programs ? 0 : 1))
        print_figures(at, &one->phases, true);
}

static void print_output(const layout *at, const char *text, bool all) {
    text_list lines = text_split(text, '\n');
    size_t end = lines.count - (lines.items[lines.count - 1][0] == '\0');
    size_t first = all || end < OUTPUT_LINES_ON_FAILURE ? 0 : end - OUTPUT_LINES_ON_FAILURE;
    if (first > 0)
        print_note(at, "| ... (--verbose shows more)");
    for (size_t i = first; i < end; i++)
        print_note(at, text_format("| %s", lines.items[i]));
}

// One clause serves many cases, so each warning is spelt out only once.
static void print_warnings(const layout *at, const contender *one) {
    static text_list shown;
    size_t repeats = 0;
    const char *word = one->gate == GATE_FAIL ? "also:" : "warning:",
               *label = styled(at->out, YELLOW, word);
    for (size_t i = 0; i < one->warnings.count; i++) {
        if (text_list_add_new(&shown, text_format("%s %s", one->name, one->warnings.items[i])))
            print_labelled(at, text_format("  %*s  %s", at->name_width, "", label), strlen(word),
                           one->warnings.items[i]);
        else
            repeats++;
    }
    if (repeats > 0)
        fprintf(at->out, "  %*s  %s %zu as above\n", at->name_width, "", label, repeats);
}

static void print_contender(const layout *at, const contender *one, bool verbose) {
    FILE *out = at->out;
    const char *name = text_printable(one->name);
    if (text_width(name) > at->name_width)
        fprintf(out, "  %s\n  %*s  ", name, at->name_width, "");
    else
        fprintf(out, "  %s%*s  ", name, at->name_width - text_width(name), "");
    if (one->gate == GATE_FAIL) {
        print_labelled(at, styled(out, RED, "FAIL"), strlen("FAIL"), one->reason);
        fprintf(out, "  %*s  replay: %s\n", at->name_width, "", text_printable(one->replay));
    } else if (one->gate == GATE_SKIPPED) {
        print_labelled(at, "skipped:", strlen("skipped:"), one->reason);
    } else if (one->verdict != VERDICT_NONE) {
        print_timing(at, one);
    } else {
        fprintf(out, "%s%s\n", styled(out, GREEN, "pass"),
                one->has_digest ? text_format("  digest %016" PRIx64, one->digest) : "");
    }
    print_warnings(at, one);
    if (one->inherited.count > 0)
        print_note(at, text_format("from the environment: %s", text_join(&one->inherited, " ")));
    if (one->gate == GATE_PASS)
        print_figures(at, &one->facts, false);
    if (verbose && one->output && one->output->dropped)
        print_note(at, text_format("| ... (%zu earlier bytes)", one->output->dropped));
    if (verbose && one->output)
        print_output(at, text_as_utf8(one->output->bytes, one->output->length), true);
    else if (one->gate == GATE_FAIL && one->last_words)
        print_output(at, one->last_words, false);
}

void table_print(FILE *out, const trial *run, bool verbose) {
    const char *time_heading = text_printable(text_format("time/%s", run->declared->unit));
    layout at = {out, text_width("variant"), text_width(time_heading), run->commands != NULL};
    at.time_width = at.time_width < 9 ? 9 : at.time_width;
    for (size_t i = 0; i < run->contender_count; i++) {
        int width = text_width(text_printable(run->contenders[i].name));
        at.name_width = width > at.name_width && width <= NAME_WIDTH_MAX ? width : at.name_width;
    }
    int width = at.name_width + at.time_width + VERDICT_WIDTH;
    at.brief = !fits_terminal(out, width + EXTRA_WIDTH * (2 + at.whole_programs));
    // Each name then has a line of its own.
    at.name_width = fits_terminal(out, width) ? at.name_width : 0;
    if (fits_terminal(out, text_width(trial_title(run))))
        fprintf(out, "%s\n", styled(out, BOLD, trial_title(run)));
    else
        print_wrapped(out, 0, trial_title(run));
    const contender *baseline = trial_baseline(run);
    if (baseline && baseline->verdict != VERDICT_NONE) {
        double confidence = trial_standard(run).confidence;
        for (const contender *one = run->contenders; one < run->contenders + run->contender_count;
             one++)
            confidence = one->too_few_runs ? fmin(confidence, one->confidence) : confidence;
        char *ratio_heading = text_format("ratio [%.4g%% interval]", 100 * confidence);
        fprintf(out, "%s\n",
                styled(out, DIM,
                       text_format("  %-*s  %*s  %-24s  verdict%s%s", at.name_width,
                                   at.name_width ? "variant" : "", at.time_width, time_heading,
                                   ratio_heading, at.brief ? "" : "   peak MiB    faults",
                                   at.whole_programs && !at.brief ? "  CPU time" : "")));
    }
    for (size_t i = 0; i < run->contender_count; i++)
        print_contender(&at, &run->contenders[i], verbose);
    fputc('\n', out);
}

void table_print_troubles(FILE *out, const trial *run) {
    static text_list warnings;
    const layout at = {out};
    for (const contender *one = run->contenders; one < run->contenders + run->contender_count;
         one++) {
        if (one->gate != GATE_PASS)
            print_contender(&at, one, false);
        for (size_t i = 0; one->gate == GATE_PASS && i < one->warnings.count; i++)
            if (text_list_add_new(&warnings, one->warnings.items[i]))
                fprintf(out, "  %s %s: %s\n", styled(out, YELLOW, "warning:"),
                        text_printable(one->name), text_printable(one->warnings.items[i]));
    }
}
