#pragma once

#include "base/rng.h"

// A part of the clause long-churn, once the clocks have been taken over.
void churn_neighbours(rng *generator);
