#include "report/counts.h"

#include <math.h>

#include "report/summary/functions.h"

enum { HEADING_WIDTH_MAX = 24, FUNCTION_WIDTH_MAX = 64 };

static double count_of(const json_t *variant, const char *group, const char *name) {
    return get_number(json_object_get(variant, group), name);
}

grid counts_table(const json_t *entry, int heading_width, text_writer *heading) {
    const json_t *baseline = counts_baseline(entry);
    text_list names = {0};
    grid table = {"l"};
    add_figure_names(&names, entry, "counts");
    if (names.count == 0)
        return table;
    grid_add(&table, "per %s", text_printable(get_text(entry, "unit")));
    FOR_EACH (one, entry, "variants") {
        if (!has_text(one, "gate", "pass"))
            continue;
        table.alignment = text_format("%sr", table.alignment);
        if (text_width(get_text(one, "name")) > heading_width)
            grid_add(&table, "row %zu", one_place + 1);
        else
            grid_add(&table, "%s", heading(variant_label(entry, one_place)));
    }
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        grid_add(&table, "%s", name);
        FOR_EACH (one, entry, "variants") {
            if (has_text(one, "gate", "pass"))
                grid_add(
                    &table, "%s",
                    format_count_cell(count_of(one, "counts", name),
                                      one == baseline ? NAN : count_of(baseline, "counts", name),
                                      count_of(one, "counts_scaled", name) < 1));
        }
    }
    return table;
}

text_list counts_notes(const json_t *entry) {
    text_list scaled = {0}, missing = {0}, notes = {0};
    double least_share = 1;
    add_figure_names(&scaled, entry, "counts_scaled");
    FOR_EACH (one, entry, "variants") {
        for (size_t i = 0; i < scaled.count; i++)
            least_share = fmin(least_share, count_of(one, "counts_scaled", scaled.items[i]));
        FOR_EACH (name, one, "counts_missing")
            text_list_add_new(&missing, text_printable(scalar_text(name)));
    }
    if (least_share < 1)
        text_list_add(
            &notes,
            text_format("* multiplexed: counted for as little as %.0f%% of the time, and scaled up",
                        100 * least_share));
    if (missing.count > 0)
        text_list_add(&notes, text_format("not counted: %s", text_join(&missing, ", ")));
    return notes;
}

void counts_print(FILE *out, const json_t *entry) {
    if (!counts_baseline(entry))
        return;
    grid table = counts_table(entry, HEADING_WIDTH_MAX, sentence_plain);
    text_list notes = counts_notes(entry);
    grid_print(out, &table);
    for (size_t i = 0; i < notes.count; i++)
        print_wrapped(out, 2, notes.items[i]);
    fputc('\n', out);
    FOR_EACH (one, entry, "variants") {
        function_changes changes = functions_compare(entry, one, FUNCTION_WIDTH_MAX);
        if (!changes.caption)
            continue;
        print_wrapped(out, 2, sentence_plain(changes.caption));
        grid_print(out, &changes.table);
        fputc('\n', out);
    }
}
