// A result's "calibration" on the terminal: each rate beside its target.
#pragma once

#include "result/read.h"

const char *calibration_title(const json_t *section);
void calibration_print(FILE *out, const json_t *section);
