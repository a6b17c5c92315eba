// `assay report`: a result file in another format.
#include "cli/command.h"
#include "cli/reports.h"
#include "result/read.h"

static int run(const text_list *operands) {
    const char *path = operands->items[0];
    if (given.reports.count == 0 && !given.format)
        return complain("write it as: assay report RESULTS.json -o FILE.html (or .md, or .csv, or "
                        ".json for Google Benchmark's format)");
    json_t *results = NULL;
    reason why;
    given.inputs = *operands;
    bool done = reports_check(true, &why) == STATUS_OK &&
                results_load(&results, path, &why) == STATUS_OK &&
                reports_write(results, path, &why) == STATUS_OK;
    json_decref(results);
    return done ? EXIT_FINE : complain(why.text);
}

const command report_command = {
    .name = "report",
    .usage = "RESULTS.json -o FILE",
    .help = "as HTML, Markdown, CSV or Google Benchmark's JSON",
    .example = "assay report build/results.json -o report.html -o comment.md",
    .run = run,
    .operands_min = 1,
    .operands_max = 1,
    .options =
        (const option[]){REPORT_OPTION("where to write it; - for stdout; repeats"),
                         FORMAT_OPTION("html, markdown, csv, folded or gbench (by the ending)"),
                         {0}},
};
