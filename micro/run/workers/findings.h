// What a worker has learnt about its variant, apart from whether it passed.
#pragma once

#include "run/workers/worker.h"

// From its mailbox.
void findings_collect(const worker *own, variant_run *one);
