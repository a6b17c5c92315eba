// Stages whose every call may be the one that failing_malloc.h makes fail, as a device's may.
#pragma once

#include "groth16/stages.h"

// It lasts until the next call.
const stage_tables *failing_stages(const stage_tables *real_stages);
// How much is pinned, which should be nothing once a proof is over.
size_t failing_stages_pinned(void);
