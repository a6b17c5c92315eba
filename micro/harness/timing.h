// Races the variants that passed the gate, interleaved, in generations of fresh workers.
#pragma once

#include "harness/worker.h"

// `hands` has a place for each contender, and holds the resident workers. All have ended on return.
void timing_race(crew *team, worker *hands);
