// Many lives at once in one process, whose steps alternate at random.
#pragma once

#include "cases/alloc/model/cohort.h"

enum { MIXTURE_COHORTS = 32, MIXTURE_SLOTS = MIXTURE_COHORTS * BLOCKS_MAX };

// It uses the ledger's first MIXTURE_SLOTS. Lives that are under way go on in the next call. Steps
// that are costly count for several, so that the time is much the same for any range.
void mixture_run(const life_range *range, rng *generator, size_t steps);
void mixture_finish(void);
// With no interludes, and none of the largest sizes.
life_range mixture_quick_range(bool on_threads);
// So many steps for each range of sizes but the largest, since large blocks would use them up.
void mixture_in_each_band(life_range range, rng *generator, size_t steps);
// In several narrow parts of the range, one after another.
void mixture_roam(const life_range *whole, rng *generator, size_t parts, size_t steps);
// In a child process, takes `count` blocks of that size through the life, with ordinary lives
// between its steps.
void mixture_around(life plan, uint32_t count, size_t size);
