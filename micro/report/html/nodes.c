// The sections for a result from a cluster.
#include "report/cluster.h"
#include "report/html/sections.h"

static void put_cell(FILE *out, const json_t *results, size_t cell) {
    size_t mark = arena_mark();
    const json_t *entry = result_case(results, cell - 1);
    fputs("<td>", out);
    FOR_EACH (variant, entry, "variants") {
        fprintf(out, "<div><a href=\"#case-%zu\">%s</a> ", cell,
                escaped(variant_label(entry, variant_place)));
        put_verdict(out, matrix_word(entry, variant));
        fprintf(out, " %s</div>", matrix_figure(variant));
    }
    fputs("</td>", out);
    arena_release(mark);
}

static void put_matrix(FILE *out, const json_t *results) {
    matrix table = matrix_of(results);
    if (table.rows.count == 0)
        return;
    fputs("<section id=matrix><h3>Cases against nodes <small>each ratio is of times from one "
          "node</small></h3>\n<div class=scroll tabindex=0><table>\n<tr><th class=l>case</th>",
          out);
    for (size_t node = 0; node < table.nodes.count; node++)
        fprintf(out, "<th class=l>%s</th>", escaped(matrix_heading(&table, node)));
    fputs("</tr>\n", out);
    for (size_t row = 0; row < table.rows.count; row++) {
        fprintf(out, "<tr><td>%s</td>", escaped(table.rows.items[row]));
        for (size_t node = 0; node < table.nodes.count; node++)
            put_cell(out, results, table.cells[row * table.nodes.count + node]);
        fputs("</tr>\n", out);
    }
    fputs("</table></div></section>\n", out);
}

void section_nodes(FILE *out, const json_t *results) {
    json_t *nodes = json_object_get(results, "nodes"), *context;
    if (!nodes)
        return;
    fputs("<h2>Nodes</h2>\n", out);
    put_matrix(out, results);
    grid table = {"llrlll", text_split("node,cpu,cores,gpu,kernel,huge_pages", ',')};
    size_t columns = table.cells.count;
    const char *name;
    json_object_foreach (nodes, name, context) {
        grid_add(&table, "%s", name);
        for (size_t i = 1; i < columns; i++)
            grid_add(&table, "%s", scalar_text(json_object_get(context, table.cells.items[i])));
    }
    fputs("<section id=nodes><h3>The machines</h3>", out);
    put_table(out, &table);
    fputs("</section>\n", out);
}

void section_fuzzing(FILE *out, const json_t *results) {
    const json_t *fuzzing = json_object_get(results, "fuzzing");
    if (!fuzzing)
        return;
    fprintf(out, "<h2>Fuzzing</h2><section id=fuzzing><h3>%s</h3>\n",
            escaped(get_text(fuzzing, "target")));
    FOR_EACH (finding, fuzzing, "findings") {
        text_list trace = get_texts(finding, "trace"), replays = get_texts(finding, "replays");
        fputs("<div class=failure><p>", out);
        put_verdict(out, "fail");
        fprintf(out, " <b>%s</b>: %s</p>", escaped(get_text(finding, "cause")),
                escaped(fuzzing_witnesses(finding)));
        put_preformatted(out, "What it does", text_join(&trace, "\n"));
        put_preformatted(out, "To see it again", text_join(&replays, "\n"));
        fputs("</div>\n", out);
    }
    grid table = fuzzing_nodes(fuzzing);
    put_table(out, &table);
    text_list warnings = get_texts(results, "warnings");
    put_list(out, &warnings);
    fputs("</section>\n", out);
}
