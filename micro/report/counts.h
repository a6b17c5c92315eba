// Counts side by side, then for simulated ones the functions that account for the differences.
#pragma once

#include <stdio.h>

#include "harness/trial.h"

void counts_print(FILE *out, const trial *run);
