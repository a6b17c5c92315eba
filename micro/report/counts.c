#include "report/counts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/format.h"

enum { FUNCTIONS_SHOWN = 8, HEADING_WIDTH_MAX = 24 };

static const char *cell_of(const count_list *counts, const char *name, const count_list *base) {
    const event_count *found = counts_find(counts, name), *against = counts_find(base, name);
    return format_count_cell(found ? found->value : NAN,
                             against && counts != base ? against->value : NAN,
                             found && found->share < 1);
}

static void print_side_by_side(FILE *out, const trial *run, const contender *baseline) {
    const contender *end = run->contenders + run->contender_count;
    text_list names = {0};
    double least_share = 1;
    char *alignment = "l";
    grid table = {0};
    grid_add(&table, "per %s", run->declared->unit);
    for (const contender *one = baseline; one < end; one++) {
        if (one->gate != GATE_PASS)
            continue;
        alignment = text_format("%sr", alignment);
        if (text_width(one->name) > HEADING_WIDTH_MAX)
            grid_add(&table, "row %td", one - run->contenders + 1);
        else
            grid_add(&table, "%s", one->name);
        for (size_t i = 0; i < one->counts.count; i++) {
            text_list_add_new(&names, one->counts.items[i].name);
            least_share = fmin(least_share, one->counts.items[i].share);
        }
    }
    table.alignment = alignment;
    for (size_t i = 0; i < names.count; i++) {
        grid_add(&table, "%s", names.items[i]);
        for (const contender *one = baseline; one < end; one++)
            if (one->gate == GATE_PASS)
                grid_add(&table, "%s", cell_of(&one->counts, names.items[i], &baseline->counts));
    }
    grid_print(out, &table);
    if (least_share < 1)
        fprintf(out,
                "  * multiplexed: counted for as little as %.0f%% of the time, and scaled up\n",
                100 * least_share);
    if (baseline->counts.missing.count > 0)
        print_wrapped(out, 2,
                      text_format("not counted: %s", text_join(&baseline->counts.missing, ", ")));
    fputc('\n', out);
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
    if (!baseline || baseline->counts.count == 0)
        return;
    print_side_by_side(out, run, baseline);
    for (const contender *one = baseline + 1; one < run->contenders + run->contender_count; one++)
        if (one->gate == GATE_PASS && one->functions)
            print_functions(out, one, baseline);
}
