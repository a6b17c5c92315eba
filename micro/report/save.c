#include "report/save.h"

#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>

#include "base/check.h"
#include "os/files.h"
#include "report/export.h"
#include "result/read.h"

void write_json(FILE *out, const json_t *value) {
    CHECK(json_dumpf(value, out, JSON_INDENT(1) | JSON_REAL_PRECISION(9)) == 0);
    fputc('\n', out);
}

// A path is checked before a run and again after it, and a large file takes seconds to read.
static bool holds_results(const char *path) {
    static char known[PATH_MAX + 64];
    const char *now = text_format("%s %s", file_stamp(path), path);
    if (strcmp(now, known) == 0)
        return true;
    json_t *results;
    bool loaded = results_load(&results, path, &(reason){""}) == STATUS_OK;
    json_decref(results);
    g_strlcpy(known, loaded ? now : "", sizeof known);
    return loaded;
}

static bool holds_page(const char *path) {
    return file_starts_with(path, PAGE_START);
}

static bool holds_markdown(const char *path) {
    return file_starts_with(path, MARKDOWN_START);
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
                    markdown_format = {{"Markdown of assay's", holds_markdown}, write_markdown},
                    csv_format = {{"a CSV export of assay's", holds_csv}, write_csv},
                    gbench_format = {{"an export of assay's for Google Benchmark", holds_gbench},
                                     write_google_benchmark};

static bool holds_folded(const char *path) {
    return file_starts_with(path, FOLDED_START);
}

const result_format folded_format = {{"an export of assay's stacks", holds_folded}, write_folded};

status results_save(const json_t *results, const result_format *format, const char *path,
                    reason *why) {
    char *text = NULL;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    CHECK(memory);
    __fsetlocking(memory, FSETLOCKING_BYCALLER);
    format->write(memory, results);
    CHECK(fclose(memory) == 0);
    status outcome = outputs_write(&(output_file){path, &format->kind, text, size}, 1, why);
    free(text);
    return outcome;
}
