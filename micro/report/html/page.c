#include "report/export.h"
#include "report/html/charts.h"
#include "report/html/sections.h"
#include "report/studies/calibration.h"
#include "report/summary/headline.h"

static void put_calibration(FILE *out, const json_t *calibration) {
    if (!calibration)
        return;
    grid table = {"llrrrrrr",
                  text_split("workload,planted,seconds,trials,faster,slower,same,unsure", ',')};
    size_t columns = table.cells.count;
    FOR_EACH (kind, calibration, "kinds") {
        for (size_t i = 0; i < columns; i++)
            grid_add(&table, "%s", scalar_text(json_object_get(kind, table.cells.items[i])));
    }
    fprintf(out, "<h2>Calibration</h2><section><h3>%s</h3>",
            escaped(calibration_title(calibration)));
    put_table(out, &table);
    fputs("</section>\n", out);
}

static void put_machine(FILE *out, const json_t *results) {
    fputs("<h2>The machine and the build</h2><section id=machine><dl>\n", out);
    text_list of_assay = text_split("commit dirty compiler flags cuda_compiler", ' ');
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(results, "context"), key, value)
        fprintf(out, "<dt>%s%s</dt><dd>%s</dd>\n", text_list_has(&of_assay, key) ? "assay's " : "",
                escaped(key), *scalar_text(value) ? escaped(scalar_text(value)) : "none");
    fputs("</dl>", out);
    text_list files = {0};
    FOR_EACH (entry, results, "cases") {
        FOR_EACH (variant, entry, "variants") {
            FOR_EACH (file, variant, "binaries")
                text_list_add_new(&files, text_format("%s  %s", get_text(file, "sha256"),
                                                      get_text(file, "path")));
        }
    }
    put_preformatted(out, "What ran, by SHA-256", text_join(&files, "\n"));
    fputs("</section>\n", out);
}

void write_html(FILE *out, const json_t *results) {
    const json_t *context = json_object_get(results, "context");
    text_list origin = run_origin(results);
    if (*get_text(context, "started"))
        text_list_add(&origin,
                      text_format("Started: %s", text_printable(get_text(context, "started"))));
    fprintf(out,
            PAGE_START "%s</title>\n<style>\n%s</style></head><body><main>\n<header><h1>%s</h1>",
            escaped(get_text(context, "started")), page_style, escaped_sentence(headline(results)));
    put_sentences(out, &origin);
    fputs("</header>\n", out);
    section_summary(out, results);
    section_fuzzing(out, results);
    section_nodes(out, results);
    section_ablation(out, results);
    put_calibration(out, json_object_get(results, "calibration"));
    chart_sweeps(out, results);
    section_cases(out, results);
    put_machine(out, results);
    fputs("</main></body></html>\n", out);
}
