// Runs a case's variants, each in worker processes of its own.
#pragma once

#include "run/workers/worker.h"

void workers_open(workspace *shared);
void workers_close(worker_cache *cache);

// Gives the case as the result has it.
json_t *workers_run(case_run *run);

// The group for a case's workers, with a fresh input unless the last case had the same one.
worker_group workers_begin(case_run *run);
