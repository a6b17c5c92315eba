// The views of a result that -o and --format ask for.
#pragma once

#include "cli/options.h"

// Before any work. With `guesses`, a name that does not tell its format is HTML, and one that ends
// in .json is for Google Benchmark.
status reports_check(bool guesses, reason *why);
bool reports_use_stdout(void);
// `source` is what to call the result in a message.
status reports_write(const json_t *results, const char *source, reason *why);
