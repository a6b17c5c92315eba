// Tells a machine that is short of memory from code that is at fault.
#pragma once

#include "assay.h"
#include "base/status.h"

// For `prepare`: skips the case unless `shared` bytes fit beside `each` for every worker.
void require_memory(assay_job *job, size_t shared, size_t each);

// After `what` failed to get `bytes`: whether the process has a limit, or the kernel has not that
// much to give. If so, `excuse` names the limit. It never calls malloc.
bool memory_is_limited(reason *excuse, size_t bytes, const char *what);
// Skips the variant if that is so.
void skip_if_memory_is_limited(assay_job *job, size_t bytes, const char *what);
