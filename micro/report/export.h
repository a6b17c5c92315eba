// The result file in the formats that other tools read.
#pragma once

#include "report/save.h"

// One row for each variant of each case.
result_writer write_csv;
// One benchmark for each variant that was timed.
result_writer write_google_benchmark;
// A line for each stack of each variant that was profiled.
result_writer write_folded;
// A comment for a pull request.
result_writer write_markdown;
// One page that needs nothing else.
result_writer write_html;

// How every release's files begin, by which they are told from others that must not be replaced.
#define PAGE_START                                                                                 \
    "<!doctype html>\n<html lang=en><head><meta charset=utf-8>\n"                                  \
    "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"                        \
    "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "            \
    "'unsafe-inline'\">\n<title>assay report "
#define FOLDED_START "assay;"
#define MARKDOWN_START "<!-- assay report -->\n"
#define CSV_START "case,params,stage,unit,variant,gate,reason,verdict"
