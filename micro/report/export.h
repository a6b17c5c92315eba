// The result file in the formats that other tools read.
#pragma once

#include "report/save.h"

// One row for each variant of each case.
result_writer write_csv;
// One benchmark for each variant that was timed.
result_writer write_google_benchmark;
// One page that needs nothing else.
result_writer write_html;
