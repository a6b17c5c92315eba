// Sizes and arrays for the stages that take their values from a seed.
#pragma once

#include <stdlib.h>

#include "base/check.h"
#include "engine/choices.h"
#include "ref/field.h"

static inline void *zeroed(size_t count, size_t size) {
    void *array = calloc(count + 1, size);
    CHECK(array);
    return array;
}

// At least 1. Each length of bits is as likely as another.
static inline size_t choose_count(choices *input, unsigned log_max) {
    size_t bound = (size_t)1 << choose(input, log_max + 1);
    return bound - choose(input, bound / 2 + 1);
}

static inline scalar *draw_edges(const ref_field *field, size_t count, rng *generator) {
    scalar *values = zeroed(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        (i % 4 ? ref_random_limbs : ref_edge_limbs)(field, values[i].limbs, generator);
    return values;
}
