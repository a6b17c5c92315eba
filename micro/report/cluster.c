#include "report/cluster.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int by_name(const void *left, const void *right) {
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

static size_t number_at(GHashTable *table, const char *key) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(table, key));
}

static void put_number(GHashTable *table, const char *key, size_t number) {
    g_hash_table_insert(table, (char *)key, GSIZE_TO_POINTER(number));
}

matrix matrix_of(const json_t *results) {
    matrix table = {0};
    GHashTable *rows = text_table(), *nodes = text_table(), *repeats = text_table();
    size_t *row_of =
        arena_alloc(json_array_size(json_object_get(results, "cases")), sizeof *row_of);
    FOR_EACH (entry, results, "cases") {
        const char *node = get_text(entry, "node"), *subject = case_subject(entry);
        // A case that ran twice on one node has two rows.
        const char *cell = text_format("%zu %s%s", strlen(node), node, subject);
        put_number(repeats, cell, number_at(repeats, cell) + 1);
        const char *row = text_format("%zu %s", number_at(repeats, cell), subject);
        if (!number_at(rows, row)) {
            text_list_add(&table.rows, subject);
            put_number(rows, row, table.rows.count);
        }
        row_of[entry_place] = number_at(rows, row) - 1;
        if (g_hash_table_add(nodes, (char *)node))
            text_list_add(&table.nodes, node);
    }
    if (table.nodes.count > 1)
        qsort(table.nodes.items, table.nodes.count, sizeof *table.nodes.items, by_name);
    for (size_t i = 0; i < table.nodes.count; i++)
        put_number(nodes, table.nodes.items[i], i);
    table.cells = arena_alloc(table.rows.count * table.nodes.count, sizeof *table.cells);
    FOR_EACH (entry, results, "cases")
        table.cells[row_of[entry_place] * table.nodes.count +
                    number_at(nodes, get_text(entry, "node"))] = entry_place + 1;
    return table;
}

const char *matrix_heading(const matrix *table, size_t node) {
    return *table->nodes.items[node] ? table->nodes.items[node] : "no node";
}

const char *matrix_word(const json_t *entry, const json_t *variant) {
    return json_object_get(entry, "not_run") ? "not run"
           : *get_text(variant, "verdict")   ? get_text(variant, "verdict")
                                             : get_text(variant, "gate");
}

const char *matrix_figure(const json_t *variant) {
    interval ratio;
    return get_interval(&ratio, variant, "ratio") ? format_ratio(ratio.value)
           : is_timed(variant) ? format_duration(get_number(variant, "ns_per_unit"))
                               : "";
}

void matrix_print(FILE *out, const json_t *results) {
    matrix table = matrix_of(results);
    size_t width = table.nodes.count;
    grid shown = {"ll", text_split("case,variant", ',')};
    for (size_t node = 0; node < width; node++) {
        shown.alignment = text_format("%sl", shown.alignment);
        grid_add(&shown, "%s", matrix_heading(&table, node));
    }
    for (size_t row = 0; row < table.rows.count; row++) {
        const size_t *cells = &table.cells[row * width], *first = cells;
        while (!*first)
            first++;
        const json_t *model = result_case(results, *first - 1);
        FOR_EACH (variant, model, "variants") {
            grid_add(&shown, "%s", variant_place ? "" : table.rows.items[row]);
            grid_add(&shown, "%s", variant_label(model, variant_place));
            for (size_t node = 0; node < width; node++) {
                const json_t *entry = result_case(results, cells[node] - 1),
                             *own = case_variant(entry, variant_place);
                grid_add(&shown, "%-8s %s", matrix_word(entry, own), matrix_figure(own));
            }
        }
    }
    grid_print(out, &shown);
    fputc('\n', out);
}

grid fuzzing_nodes(const json_t *fuzzing) {
    static const char *const figures[] = {"random_inputs", "runs", "inputs", "imported", "edges"};
    grid table = {
        "lrrrrrl",
        text_split("node,random inputs,runs of AFL++,inputs,from others,edges,outcome", ',')};
    FOR_EACH (node, fuzzing, "nodes") {
        grid_add(&table, "%s", get_text(node, "node"));
        for (size_t i = 0; i < COUNT_OF(figures); i++)
            grid_add(&table, "%s", scalar_text(json_object_get(node, figures[i])));
        grid_add(&table, "%s",
                 json_object_get(node, "not_run") ? "not run"
                 : json_object_get(node, "cause") ? "fault"
                                                  : "no fault");
    }
    return table;
}

const char *fuzzing_witnesses(const json_t *finding) {
    text_list finders = get_texts(finding, "found_by"), nodes = get_texts(finding, "nodes");
    return text_format("%s; reported by %s",
                       finders.count ? text_format("found by %s", text_join(&finders, ", "))
                                     : "found earlier",
                       text_join(&nodes, ", "));
}

void fuzzing_print(FILE *out, const json_t *fuzzing) {
    grid table = fuzzing_nodes(fuzzing);
    grid_print(out, &table);
    FOR_EACH (finding, fuzzing, "findings") {
        fputc('\n', out);
        FOR_EACH (line, finding, "trace")
            fprintf(out, "  %s\n", text_printable(scalar_text(line)));
        fprintf(out, "%s %s: %s\n%s\n", styled(out, RED, "FAIL"),
                text_printable(get_text(fuzzing, "target")),
                text_printable(get_text(finding, "cause")),
                text_printable(fuzzing_witnesses(finding)));
        FOR_EACH (command, finding, "replays")
            fprintf(out, "replay: %s\n", text_printable(scalar_text(command)));
    }
}
