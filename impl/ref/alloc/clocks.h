// Lets hours pass for an allocator in no time, as they do for a process that is stopped.
#pragma once

#include <stdint.h>
#include <time.h>

typedef struct {
    const char *name; // such as "usleep"
    const void *site; // the return address in the library
    const struct timespec *length;
    struct timespec *left; // or NULL
} sleep_call;

// Sends libraries' calls of clock_gettime, gettimeofday and time to the first, and those of
// nanosleep, usleep and sleep to the second.
void clocks_redirect(int reader(clockid_t, struct timespec *), int sleeper(const sleep_call *));

// Takes over the clocks that libraries read. Their threads' long sleeps become a hundredth as long.
void clocks_take_over(void);
void clocks_advance(int64_t ms);
// By anything from a tenth of a second to 50 days, which is past 2^32 ms.
void clocks_leap(uint64_t luck);
