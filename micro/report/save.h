// The result file and its exports, as kinds of output.
#pragma once

#include <jansson.h>

#include "os/output_file.h"

typedef void result_writer(FILE *out, const json_t *results);
result_writer write_json;

typedef struct {
    output_kind kind;
    result_writer *write;
} result_format;

extern const result_format results_format, html_format, csv_format, gbench_format;
extern const result_format markdown_format, folded_format;

status results_save(const json_t *results, const result_format *format, const char *path,
                    reason *why);
