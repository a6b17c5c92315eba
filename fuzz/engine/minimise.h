// Makes a failing input shorter and its choices lower.
#pragma once

#include "engine/target.h"

// Gives the new size. `bytes` has room for SPELLING_MAX. The input is run in child processes, and
// is left as it is if it passes. Running for `hang_seconds` counts as failing.
size_t minimise(uint8_t *bytes, size_t size, double seconds, unsigned hang_seconds);
