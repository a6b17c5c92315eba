#include "report/counts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/table.h"

enum { LABEL_WIDTH = 34, COLUMN_WIDTH_MIN = 16, FUNCTIONS_SHOWN = 8 };

static int column_width(const contender *one) {
    int width = text_width(text_printable(one->name));
    return 2 + (width > COLUMN_WIDTH_MIN ? width : COLUMN_WIDTH_MIN);
}

static void print_side_by_side(FILE *out, const trial *run, const contender *baseline) {
    const contender *end = run->contenders + run->contender_count;
    fprintf(out, "  %-*s", LABEL_WIDTH, text_printable(text_format("per %s", run->declared->unit)));
    for (const contender *one = baseline; one < end; one++)
        if (one->gate == GATE_PASS)
            fprintf(out, "%*s", column_width(one), text_printable(one->name));
    for (size_t i = 0; i < baseline->counts.count; i++) {
        double base = baseline->counts.items[i].value;
        fprintf(out, "\n  %-*s", LABEL_WIDTH, baseline->counts.items[i].name);
        for (const contender *one = baseline; one < end; one++) {
            if (one->gate != GATE_PASS)
                continue;
            double value = one->counts.items[i].value;
            const char *change = one == baseline || base == 0
                                     ? ""
                                     : text_format(" (%+.0f%%)", 100 * (value / base - 1));
            fprintf(out, "%*s", column_width(one),
                    text_format("%s%s", format_number(value), change));
        }
    }
    fputs("\n\n", out);
}

typedef struct {
    const char *function;
    double before, after;
} change;

static int by_size_of_change(const void *left, const void *right) {
    const change *a = left, *b = right;
    double x = fabs(a->after - a->before), y = fabs(b->after - b->before);
    return x != y ? (x < y) - (x > y) : strcmp(a->function, b->function);
}

static size_t merge_functions(change *changes, size_t count, const contender *one, bool after) {
    for (const function_cost *cost = one->functions; cost < one->functions + one->function_count;
         cost++) {
        // The compiler's copies of a function, such as f.constprop.0, count as that function.
        const char *name = text_split(cost->function, '.').items[0];
        size_t at = 0;
        while (at < count && strcmp(changes[at].function, name) != 0)
            at++;
        count += at == count;
        changes[at].function = name;
        *(after ? &changes[at].after : &changes[at].before) += cost->instructions;
    }
    return count;
}

static void print_functions(FILE *out, const contender *one, const contender *baseline) {
    change *changes = keep(one->function_count + baseline->function_count, sizeof *changes);
    size_t count =
        merge_functions(changes, merge_functions(changes, 0, baseline, false), one, true);
    qsort(changes, count, sizeof *changes, by_size_of_change);
    fprintf(out, "  instructions by function, from %s to %s\n", text_printable(baseline->name),
            text_printable(one->name));
    size_t shown = 0;
    for (; shown < count && shown < FUNCTIONS_SHOWN; shown++) {
        const change *row = &changes[shown];
        if (fabs(row->after - row->before) < 1e-4 * baseline->counts.items[0].value)
            break;
        fprintf(out, "  %+12.1f  %10.1f -> %-10.1f  %s\n", row->after - row->before, row->before,
                row->after, text_printable(row->function));
    }
    fputs(shown ? "\n" : "    no function differs\n\n", out);
}

void counts_print(FILE *out, const trial *run) {
    const contender *baseline = trial_baseline(run);
    if (!baseline || run->empty)
        return;
    print_side_by_side(out, run, baseline);
    for (const contender *one = baseline + 1; one < run->contenders + run->contender_count; one++)
        if (one->gate == GATE_PASS)
            print_functions(out, one, baseline);
}
