// A trial as the terminal shows it.
#pragma once

#include <stdio.h>

#include "harness/trial.h"
#include "report/format.h"

// The case's name and parameters.
char *trial_title(const trial *run);

// `verbose` adds what the variants printed.
void table_print(FILE *out, const trial *run, bool verbose);
// Only what failed or was skipped, and each warning once.
void table_print_troubles(FILE *out, const trial *run);
