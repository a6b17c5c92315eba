// The rest of what an allocator asks of the system. Mappings become points, sleeps end the turn,
// and clocks, random bytes and core numbers are the same in every run.
#pragma once

#include <stdint.h>
#include <time.h>

// For every loaded library.
void system_take_over(void);

// All clocks show one time, which moves only by a tick at each reading, by sleeps and by these.
void system_clock_advance(uint64_t ns);
void system_clock_reach(const struct timespec *deadline);
