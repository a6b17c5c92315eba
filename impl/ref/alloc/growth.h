// Whether work that keeps its live blocks bounded keeps the process bounded.
#pragma once

#include <stddef.h>

#include "base/status.h"

typedef struct {
    void (*round)(void *context);
    void *context;
    size_t rounds;            // that let the allocator settle, and then make the first window
    size_t live_bytes;        // the most that the work holds at once
    size_t noise_bytes;       // a window's growth that is not worth following
    const size_t *kept_bytes; // that it has chosen never to free, or NULL
} repeated_work;

// Repeats the work in windows of doubling length for as long as the process grows. Gives
// STATUS_FAULT if that does not end, or STATUS_NO_MEMORY if the machine cannot follow it further. A
// sound allocator soon settles, so it costs little to be sure of a leak.
status growth_judge(const repeated_work *work, reason *why);

// How many the process has.
size_t mapping_count(void);
