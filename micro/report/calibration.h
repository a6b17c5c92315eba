// A result's "calibration" on the terminal: each rate beside its target.
#pragma once

#include "result/read.h"

void calibration_print(FILE *out, const json_t *section);
