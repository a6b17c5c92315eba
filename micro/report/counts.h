// A case's counts side by side, and the functions in which they differ.
#pragma once

#include "result/read.h"

// Prints nothing if it has none.
void counts_print(FILE *out, const json_t *entry);
