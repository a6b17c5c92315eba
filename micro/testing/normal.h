// Seeded noise for the tests of the statistics.
#pragma once

#include <math.h>

#include "base/rng.h"

static inline double normal(rng *generator) {
    double radius = (rng_below(generator, 1 << 30) + 1.0) / (1 << 30),
           turn = rng_below(generator, 1 << 30) / (double)(1 << 30);
    return sqrt(-2 * log(radius)) * cos(2 * M_PI * turn);
}
