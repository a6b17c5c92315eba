#include "engine/random_inputs.h"

#include <string.h>

// The least leaves room for any target's first choices.
enum { BYTES_MIN = 24, BYTES_LOG_MAX = 10, CHANGES_MAX = 3, STEP_MAX = 4 };
_Static_assert(BYTES_MIN + (1 << BYTES_LOG_MAX) <= RANDOM_INPUT_MAX, "the longest must fit");

bool draws_second_format;

size_t draw_input(uint8_t bytes[RANDOM_INPUT_MAX], rng *generator) {
    size_t size = BYTES_MIN + rng_below(generator, 2U << rng_below(generator, BYTES_LOG_MAX));
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)rng_next(generator);
    if (draws_second_format)
        memcpy(bytes, SECOND_FORMAT, sizeof SECOND_FORMAT - 1);
    return size;
}

// A bound is likely to be near the value that it bounds, or elsewhere in the same input.
void nudge_input(uint8_t *bytes, size_t size, rng *generator) {
    for (uint32_t left = 1 + rng_below(generator, CHANGES_MAX); left > 0 && size > 0; left--) {
        uint8_t *changed = &bytes[rng_below(generator, (uint32_t)size)];
        uint32_t way = rng_below(generator, 3);
        if (way == 0)
            *changed = (uint8_t)(*changed + rng_below(generator, 2 * STEP_MAX + 1) - STEP_MAX);
        else if (way == 1)
            *changed = bytes[rng_below(generator, (uint32_t)size)];
        else
            *changed = (uint8_t)rng_next(generator);
    }
}
