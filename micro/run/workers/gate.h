// The checks that a variant passes before it is timed.
#pragma once

#include "run/workers/worker.h"

// Runs the case's `prepare`, unless that has been done. If it fails, so does `asking`.
bool gate_prepare_input(worker_group *group, variant_run *asking);

// If it passes and uses a GPU, its worker is left alive in `lasting`, unless that is NULL. Gives
// whether the case measured the variant's peak memory itself.
bool gate_variant(worker_group *group, variant_run *one, worker *lasting);
