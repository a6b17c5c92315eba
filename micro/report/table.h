// A case of a result, on the terminal.
#pragma once

#include "result/read.h"

void table_print(FILE *out, const json_t *entry, bool verbose);
// Only the variants that did not pass, and warnings that are new.
void table_print_troubles(FILE *out, const json_t *entry);
