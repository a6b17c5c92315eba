// Reads a variant as the user writes it: NAME[:SWITCH=VALUE]...
#pragma once

#include "harness/trial.h"

// Whether the case has a variant of that name, or takes the library at that path.
bool contender_belongs(const assay_case *declared, const char *written);

// For a variant that belongs to the case.
status contender_read(contender *read, const assay_case *declared, const char *written,
                      reason *why);

// Splits NAME=VALUE.
status split_assignment(char **name, const char **value, const char *written, reason *why);
