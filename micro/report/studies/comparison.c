#include <string.h>

#include "report/markdown/markup.h"
#include "report/studies/comparison.h"

static const char *const kind_names[CHANGE_KINDS] = {"FAILS its gate", "REGRESSION", "improvement",
                                                     "unsure", "within"};

static const char CAVEAT[] =
    "These are two separate runs, which show less than one paired run: the machine drifts between "
    "them, and a range here is no confidence interval. To settle a time, race both builds in one "
    "run of assay run or assay cmd. Instruction counts do not drift.";

enum { COLUMNS = 7 };

static char *format_bytes(double bytes) {
    return text_format("%s MiB", format_peak(bytes, false));
}

static void add_cells(text_list *cells, const change_row *row) {
    char *(*format)(double) = row->is_time  ? format_duration
                              : row->memory ? format_bytes
                                            : format_number;
    bool broken = row->kind == CHANGE_BROKEN;
    const char *change = broken ? "" : format_change(row->ratio.value);
    if (row->is_time || row->memory)
        change = text_format("%s [%s, %s]", change, format_change(row->ratio.low),
                             format_change(row->ratio.high));
    const char *texts[COLUMNS] = {
        row->variant,
        broken         ? "gate"
        : row->is_time ? "time"
        : row->memory  ? row->memory->name
                       : "instructions",
        broken ? "" : format(row->old_figure),
        broken ? "" : format(row->new_figure),
        change,
        row->has_paired ? format_change(row->paired.value) : "",
        kind_names[row->kind],
    };
    for (size_t i = 0; i < COLUMNS; i++)
        text_list_add(cells, texts[i]);
}

static text_list headings(void) {
    return text_split("variant,measure,old,new,change [range],against baseline,verdict", ',');
}

static const char *summary_of(const comparison *found) {
    const size_t *tally = found->tally;
    bool has_memory = false;
    for (size_t i = 0; i < found->count; i++)
        has_memory |= found->rows[i].memory != NULL;
    return text_format(
        "%s%zu regression%s, %zu improvement%s, %zu unsure, %zu within the threshold (%g%% of "
        "time%s, %g%% of instructions).",
        tally[CHANGE_BROKEN] ? text_format("%zu failing, ", tally[CHANGE_BROKEN]) : "",
        tally[CHANGE_REGRESSION], tally[CHANGE_REGRESSION] == 1 ? "" : "s",
        tally[CHANGE_IMPROVEMENT], tally[CHANGE_IMPROVEMENT] == 1 ? "" : "s", tally[CHANGE_UNSURE],
        tally[CHANGE_WITHIN], 100 * found->time_threshold, has_memory ? " or memory" : "",
        100 * found->count_threshold);
}

static bool has_times(const comparison *found) {
    bool any = false;
    for (size_t i = 0; i < found->count; i++)
        any |= found->rows[i].is_time;
    return any;
}

void comparison_print(FILE *out, const comparison *found) {
    const change_row *end = found->rows + found->count;
    for (const change_row *first = found->rows, *row; first < end; first = row) {
        grid table = {"llrrlrl", headings()};
        for (row = first; row < end && strcmp(row->title, first->title) == 0; row++)
            add_cells(&table.cells, row);
        fprintf(out, "%s\n", styled(out, BOLD, text_printable(first->title)));
        grid_print(out, &table);
        for (; first < row; first++)
            if (first->kind == CHANGE_BROKEN)
                print_wrapped(out, 2, text_format("%s: %s", first->variant, first->why_broken));
        fputc('\n', out);
    }
    for (size_t i = 0; i < found->notes.count; i++)
        print_wrapped(out, 0, found->notes.items[i]);
    if (has_times(found))
        print_wrapped(out, 0, CAVEAT);
    print_continued(out, 0, 2, summary_of(found));
}

// Gives the table of rows of these kinds, or "".
static const char *table_of_kinds(const comparison *found, change_kind first, change_kind last) {
    text_list lines = {0}, names = headings();
    text_list_add(&lines, text_format("| case | %s |\n|---|---|---|--:|--:|---|--:|---|",
                                      text_join(&names, " | ")));
    for (change_kind kind = first; kind <= last; kind++) {
        for (const change_row *row = found->rows; row < found->rows + found->count; row++) {
            if (row->kind != kind)
                continue;
            text_list cells = {0};
            add_cells(&cells, row);
            text_list_add(
                &lines, text_format("| %s | %s | %s%s |", markdown_code(row->title, true),
                                    markdown_code(row->variant, true),
                                    text_join(&(text_list){cells.items + 1, COLUMNS - 1}, " | "),
                                    kind == CHANGE_BROKEN
                                        ? text_format(": %s", markdown_code(row->why_broken, true))
                                        : ""));
        }
    }
    return lines.count > 1 ? text_format("%s\n\n", text_join(&lines, "\n")) : "";
}

char *comparison_markdown(const comparison *found) {
    const char *notes = "", *quiet = table_of_kinds(found, CHANGE_WITHIN, CHANGE_WITHIN);
    for (size_t i = 0; i < found->notes.count; i++)
        notes = text_format("%s- %s\n", notes, markdown_code(found->notes.items[i], false));
    if (*quiet)
        quiet = text_format("<details><summary>Within the threshold</summary>\n\n%s</details>\n\n",
                            quiet);
    return text_format(COMPARISON_HEADING "\n**%s**\n\n%s%s%s%s%s\n", summary_of(found),
                       table_of_kinds(found, CHANGE_BROKEN, CHANGE_UNSURE), quiet, notes,
                       *notes ? "\n" : "", has_times(found) ? CAVEAT : "");
}
