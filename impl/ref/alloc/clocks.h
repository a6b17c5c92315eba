// Lets hours pass for an allocator in no time, as they do for a process that is stopped.
#pragma once

#include <stdint.h>

// Takes over the clocks that libraries read. Their threads' long sleeps become a hundredth as long.
void clocks_take_over(void);
void clocks_advance(int64_t ms);
// By anything from a tenth of a second to 50 days, which is past 2^32 ms.
void clocks_leap(uint64_t luck);
