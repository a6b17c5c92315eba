// The clauses of a case's gate, each in a worker of its own.
#pragma once

#include "run/workers/worker.h"

// The first failure is the reason. `check` goes on through the rest, and lists them as warnings.
bool pass_clauses(worker_group *group, variant_run *one);
