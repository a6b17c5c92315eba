// The checks that a variant passes before it is measured.
#pragma once

#include "harness/worker.h"

// Records the outcome in the contender. If `resident` is set, the worker that passed is left
// running in it, so that its costly start is not paid twice.
void gate_contender(crew *team, contender *one, worker *resident);
