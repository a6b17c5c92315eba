#include "report/counts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "report/format.h"

enum { FUNCTIONS_SHOWN = 8, HEADING_WIDTH_MAX = 24 };

static double count_of(const json_t *variant, const char *group, const char *name) {
    return get_number(json_object_get(variant, group), name);
}

static void print_side_by_side(FILE *out, const json_t *entry, const json_t *baseline) {
    text_list names = {0}, missing = get_texts(baseline, "counts_missing");
    double least_share = 1;
    grid table = {"l"};
    add_figure_names(&names, entry, "counts");
    grid_add(&table, "per %s", get_text(entry, "unit"));
    FOR_EACH (one, entry, "variants") {
        if (!has_text(one, "gate", "pass"))
            continue;
        table.alignment = text_format("%sr", table.alignment);
        if (text_width(get_text(one, "name")) > HEADING_WIDTH_MAX)
            grid_add(&table, "row %zu", one_place + 1);
        else
            grid_add(&table, "%s", get_text(one, "name"));
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        grid_add(&table, "%s", name);
        FOR_EACH (one, entry, "variants") {
            double share = count_of(one, "counts_scaled", name);
            least_share = fmin(least_share, share);
            if (has_text(one, "gate", "pass"))
                grid_add(
                    &table, "%s",
                    format_count_cell(count_of(one, "counts", name),
                                      one == baseline ? NAN : count_of(baseline, "counts", name),
                                      share < 1));
        }
    }
    grid_print(out, &table);
    if (least_share < 1)
        fprintf(out,
                "  * multiplexed: counted for as little as %.0f%% of the time, and scaled up\n",
                100 * least_share);
    if (missing.count > 0)
        print_wrapped(out, 2, text_format("not counted: %s", text_join(&missing, ", ")));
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

static void print_functions(FILE *out, const json_t *one, const json_t *baseline) {
    json_t *before = json_object_get(baseline, "functions"),
           *after = json_object_get(one, "functions");
    json_t *both = json_own(json_copy(after)), *ignored;
    json_object_update(both, before);
    change *changes = arena_alloc(json_object_size(both), sizeof *changes);
    size_t count = 0, shown = 0;
    const char *name;
    json_object_foreach (both, name, ignored)
        changes[count++] = (change){name, json_number_value(json_object_get(before, name)),
                                    json_number_value(json_object_get(after, name))};
    qsort(changes, count, sizeof *changes, by_size_of_change);
    fprintf(out, "  instructions by function, from %s to %s\n",
            text_printable(get_text(baseline, "name")), text_printable(get_text(one, "name")));
    for (; shown < count && shown < FUNCTIONS_SHOWN; shown++) {
        const change *row = &changes[shown];
        if (fabs(row->after - row->before) < 1e-4 * count_of(baseline, "counts", "instructions"))
            break;
        fprintf(out, "  %+12.1f  %10.1f -> %-10.1f  %s\n", row->after - row->before, row->before,
                row->after, text_printable(row->function));
    }
    fputs(shown ? "\n" : "    no function differs\n\n", out);
}

void counts_print(FILE *out, const json_t *entry) {
    const json_t *baseline = NULL;
    FOR_EACH (one, entry, "variants") {
        if (!baseline && json_object_get(one, "counts")) {
            baseline = one;
            print_side_by_side(out, entry, baseline);
        } else if (json_object_get(one, "functions")) {
            print_functions(out, one, baseline);
        }
    }
}
