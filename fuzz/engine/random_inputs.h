// Inputs that need no coverage to steer by.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/rng.h"

enum { RANDOM_INPUT_MAX = 2048 };

// Begins an input in a target's second format. Any other input keeps the meaning that it had.
#define SECOND_FORMAT "format:2"
// Set before main by a target whose new inputs should begin so.
extern bool draws_second_format;

// Gives the size. Short inputs are the likelier.
size_t draw_input(uint8_t bytes[RANDOM_INPUT_MAX], rng *generator);
// Changes a few bytes in place. Random bytes never get past a file's header, and these do.
void nudge_input(uint8_t *bytes, size_t size, rng *generator);
