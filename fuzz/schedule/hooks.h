#pragma once

#include <stdint.h>

// A digest of this thread's stack of instrumented calls, which is the same in every run.
uint32_t hooks_callers(void);
