// A result's "triage" on the terminal.
#pragma once

#include "result/read.h"

void triage_print(FILE *out, const json_t *section);
