// A trial as the terminal shows it. Redirected output has no escape sequences.
#pragma once

#include <stdio.h>

#include "harness/trial.h"

// The case's name and parameters.
char *trial_title(const trial *run);

// `verbose` adds what the variants printed.
void table_print(FILE *out, const trial *run, bool verbose);

// Three significant digits and a unit, such as "2.41 ns".
char *format_duration(double nanoseconds);
// Three significant digits, or all of a larger number's. Only a tiny one gets an exponent.
char *format_number(double value);
// Columns on a terminal, taking each character as one.
int text_width(const char *text);
