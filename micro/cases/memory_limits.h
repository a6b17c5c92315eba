// Tells a machine that is short of memory from code that is at fault.
#pragma once

#include "assay.h"

// For `prepare`: skips the case unless `shared` bytes fit beside `each` for every worker.
void require_memory(assay_job *job, size_t shared, size_t each);

// After `what` failed to get `bytes`: skips the variant, naming the limit, if the process has one
// or the kernel has not that much to give. Otherwise it returns. It never calls malloc.
void skip_if_memory_is_limited(assay_job *job, size_t bytes, const char *what);
