// Gates a case's variants and races those that pass, in generations of fresh workers.
#pragma once

#include "harness/worker.h"

// Then counts the trial's events, if it has any. All workers have ended on return.
void timing_race(crew *team);
