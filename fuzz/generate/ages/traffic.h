// Threads that allocate bursts of blocks, pass them to each other and free them, with a bounded
// number live. It runs under the gate's delays, or under its judge of growth.
#pragma once

#include "generate/steps.h"

// Once, before main.
void traffic_prepare(void);

// Both take the calls, threads and sizes from the step, and leave no block or thread behind.

// For some milliseconds, the threads really run at once and are held up inside their calls.
void traffic_race(const call_step *step);
// The threads take turns, for as long as the process grows. It is a fault if that does not end.
// The allocator may fairly go back over `earlier_bytes`, which it was once asked for.
void traffic_repeat(const call_step *step, size_t earlier_bytes);
