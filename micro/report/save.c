#include "report/save.h"

#include <stdlib.h>

#include "base/check.h"
#include "report/export.h"
#include "result/read.h"

void write_json(FILE *out, const json_t *value) {
    CHECK(json_dumpf(value, out, JSON_INDENT(1) | JSON_REAL_PRECISION(9)) == 0);
    fputc('\n', out);
}

static bool holds_results(const char *path) {
    json_t *results;
    bool loaded = results_load(&results, path, &(reason){""}) == STATUS_OK;
    json_decref(results);
    return loaded;
}

static bool holds_page(const char *path) {
    return file_starts_with(path, PAGE_START);
}

static bool holds_csv(const char *path) {
    return file_starts_with(path, CSV_START);
}

// Google Benchmark itself, whose results must not be lost, indents by two.
static bool holds_gbench(const char *path) {
    return file_starts_with(path, "{\n \"context\": {\n  \"date\": ");
}

const result_format results_format = {{"a result file", holds_results}, write_json},
                    html_format = {{"a report of assay's", holds_page}, write_html},
                    csv_format = {{"a CSV export of assay's", holds_csv}, write_csv},
                    gbench_format = {{"an export of assay's for Google Benchmark", holds_gbench},
                                     write_google_benchmark};

status results_save(const json_t *results, const result_format *format, const char *path,
                    reason *why) {
    char *text = NULL;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    CHECK(memory);
    format->write(memory, results);
    CHECK(fclose(memory) == 0);
    status outcome = outputs_write(&(output_file){path, &format->kind, text, size}, 1, why);
    free(text);
    return outcome;
}
