// Inputs that need no coverage to steer by.
#pragma once

#include <stddef.h>

#include "base/rng.h"

enum { RANDOM_INPUT_MAX = 2048 };

// Gives the size. Short inputs are the likelier.
size_t draw_input(uint8_t bytes[RANDOM_INPUT_MAX], rng *generator);
// Changes a few bytes in place. Random bytes never get past a file's header, and these do.
void nudge_input(uint8_t *bytes, size_t size, rng *generator);
