// Measures memory in fresh workers, which run one iteration and then rest.
#pragma once

#include "run/workers/worker.h"

// Whether its case asked for that, in the gate.
bool resting_is_wanted(const variant_run *one);

// Passes over the variants for which it is not wanted.
void resting_measure(worker_group *group, variant_run *const *variants, size_t count);
