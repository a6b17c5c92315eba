#include "report/table.h"

#include <math.h>
#include <string.h>

#include "report/memory/figures.h"
#include "report/summary/outcome.h"

enum { OUTPUT_LINES_ON_FAILURE = 3, NOTE_WIDTH = 80, NAME_WIDTH_MAX = 40 };
// Of a timed row, beside its name and time: the indents, ratio and verdict, and each further
// column.
enum { VERDICT_WIDTH = 40, EXTRA_WIDTH = 10, PEAK_WIDTH = 17, PEAK_VERDICT_WIDTH = 10 };

typedef struct {
    FILE *out;
    int name_width, time_width;
    bool whole_programs; // whose CPU time gets a column
    bool brief;          // the terminal has no room for anything after the verdict
    bool shows_peak;     // unless it has a table of its own
    bool judges_peak;    // there is room for that verdict too
    const json_t *entry;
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

static void print_figures(const layout *at, json_t *named, bool durations) {
    text_list parts = {0};
    const char *name;
    json_t *figure;
    json_object_foreach (named, name, figure) {
        double value = json_number_value(figure);
        text_list_add(&parts, text_format("%s %s", name,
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

static void print_timing(const layout *at, const json_t *one) {
    const char *judged = get_text(one, "verdict");
    interval ratio;
    style how = has_text(one, "verdict", "faster")   ? GREEN
                : has_text(one, "verdict", "slower") ? YELLOW
                                                     : PLAIN;
    fprintf(at->out, "%*s  %-24s  %s", at->time_width,
            format_duration(get_number(one, "ns_per_unit")),
            get_interval(&ratio, one, "ratio") ? format_interval(ratio) : "",
            styled(at->out, how, text_format("%-*s", at->brief ? 0 : 8, judged)));
    if (at->shows_peak)
        fprintf(at->out, " %9s %6s",
                format_peak(get_number(one, "peak_bytes"), get_flag(one, "peak_is_a_bound")),
                format_peak_ratio(at->entry, one));
    if (at->judges_peak)
        fprintf(at->out, "  %-8s", memory_verdict(one, &memory_measures[MEMORY_PEAK]));
    if (!at->brief)
        fprintf(at->out, " %9s%s", format_number(get_number(one, "page_faults_per_unit")),
                at->whole_programs
                    ? text_format(" %9s", format_duration(get_number(one, "cpu_ns_per_unit")))
                    : "");
    fputc('\n', at->out);
    text_list notes = verdict_notes(one);
    for (size_t i = 0; i < notes.count; i++)
        print_note(at, notes.items[i]);
    if (json_object_size(json_object_get(one, "phases")) > (at->whole_programs ? 0 : 1))
        print_figures(at, json_object_get(one, "phases"), true);
}

static void print_output(const layout *at, const char *text, size_t most) {
    text_list lines = last_lines(text, most);
    if (lines.count < last_lines(text, SIZE_MAX).count)
        print_note(at, "| ... (--verbose shows more)");
    for (size_t i = 0; i < lines.count; i++)
        print_note(at, text_format("| %s", lines.items[i]));
}

// One clause serves many cases, so each warning is spelt out only once.
static void print_warnings(const layout *at, const json_t *one) {
    static text_list shown;
    size_t repeats = 0;
    const char *word = has_text(one, "gate", "fail") ? "also:" : "warning:",
               *label = styled(at->out, YELLOW, word);
    FOR_EACH (warning, one, "warnings") {
        if (text_list_add_new(&shown,
                              text_format("%s %s", get_text(one, "name"), scalar_text(warning))))
            print_labelled(at, text_format("  %*s  %s", at->name_width, "", label), strlen(word),
                           scalar_text(warning));
        else
            repeats++;
    }
    if (repeats > 0)
        fprintf(at->out, "  %*s  %s %zu as above\n", at->name_width, "", label, repeats);
}

static void print_variant(const layout *at, const json_t *one, bool verbose) {
    FILE *out = at->out;
    const char *name = text_printable(get_text(one, "name")), *digest = get_text(one, "digest");
    if (text_width(name) > at->name_width)
        fprintf(out, "  %s\n  %*s  ", name, at->name_width, "");
    else
        fprintf(out, "  %s%*s  ", name, at->name_width - text_width(name), "");
    if (has_text(one, "gate", "fail")) {
        print_labelled(at, styled(out, RED, "FAIL"), strlen("FAIL"), get_text(one, "reason"));
        fprintf(out, "  %*s  replay: %s\n", at->name_width, "",
                text_printable(get_text(one, "replay")));
    } else if (has_text(one, "gate", "skipped")) {
        print_labelled(at, "skipped:", strlen("skipped:"), get_text(one, "reason"));
    } else if (is_timed(one)) {
        print_timing(at, one);
    } else {
        fprintf(out, "%s%s%s\n", styled(out, GREEN, "pass"), *digest ? "  digest " : "", digest);
    }
    print_warnings(at, one);
    if (environment_note(one))
        print_note(at, environment_note(one));
    print_figures(at, json_object_get(one, "facts"), false);
    if (verbose && json_object_get(one, "output_dropped"))
        print_note(at,
                   text_format("| ... (%.0f earlier bytes)", get_number(one, "output_dropped")));
    if (verbose && *get_text(one, "output"))
        print_output(at, get_text(one, "output"), SIZE_MAX);
    else
        print_output(at, get_text(one, "last_words"), verbose ? SIZE_MAX : OUTPUT_LINES_ON_FAILURE);
}

static const char *last_headings(const layout *at) {
    return at->brief
               ? "verdict"
               : text_format("verdict %s%s    faults%s", at->shows_peak ? "  peak MiB  ratio" : "",
                             at->judges_peak ? "  verdict " : "",
                             at->whole_programs ? "  CPU time" : "");
}

static void print_memory(FILE *out, const json_t *entry) {
    grid table = memory_table(entry);
    text_list notes = memory_notes(entry);
    grid_print(out, &table);
    for (size_t i = 0; i < notes.count; i++)
        print_wrapped(out, 2, sentence_plain(notes.items[i]));
}

void table_print(FILE *out, const json_t *entry, bool verbose) {
    const char *time_heading = text_printable(text_format("time/%s", get_text(entry, "unit")));
    const char *title = text_printable(case_title(entry));
    layout at = {out, text_width("variant"), MAX(text_width(time_heading), 9),
                 has_text(entry, "name", program_case.name)};
    FOR_EACH (one, entry, "variants") {
        int width = text_width(text_printable(get_text(one, "name")));
        at.name_width = width > at.name_width && width <= NAME_WIDTH_MAX ? width : at.name_width;
    }
    int width = at.name_width + at.time_width + VERDICT_WIDTH;
    int full_width = width + PEAK_WIDTH + EXTRA_WIDTH * (1 + at.whole_programs);
    at.brief = !fits_terminal(out, full_width);
    at.shows_peak = !at.brief && !case_rested(entry);
    at.judges_peak = at.shows_peak && json_object_get(entry, "memory_margin") &&
                     fits_terminal(out, full_width + PEAK_VERDICT_WIDTH);
    at.entry = entry;
    // Each name then has a line of its own.
    at.name_width = fits_terminal(out, width) ? at.name_width : 0;
    if (fits_terminal(out, text_width(title)))
        fprintf(out, "%s\n", styled(out, BOLD, title));
    else
        print_wrapped(out, 0, title);
    if (case_baseline(entry)) {
        fprintf(out, "%s\n",
                styled(out, DIM,
                       text_format("  %-*s  %*s  %-24s  %s", at.name_width,
                                   at.name_width ? "variant" : "", at.time_width, time_heading,
                                   ratio_heading(entry), last_headings(&at))));
    }
    FOR_EACH (one, entry, "variants")
        print_variant(&at, one, verbose);
    if (ranking_order(entry)) {
        print_wrapped(out, 2, sentence_plain(text_format("Ranking: %s", ranking_order(entry))));
        print_wrapped(out, 2, sentence_plain(text_format("%s.", outcome_sentence(entry))));
    }
    print_memory(out, entry);
    fputc('\n', out);
}

void table_print_troubles(FILE *out, const json_t *entry) {
    static text_list shown;
    FOR_EACH (one, entry, "variants") {
        bool passed = has_text(one, "gate", "pass");
        if (!passed)
            print_variant(&(layout){out}, one, false);
        FOR_EACH (warning, passed ? one : NULL, "warnings") {
            if (text_list_add_new(&shown, scalar_text(warning)))
                fprintf(out, "  %s %s: %s\n", styled(out, YELLOW, "warning:"),
                        text_printable(get_text(one, "name")),
                        text_printable(scalar_text(warning)));
        }
    }
}
