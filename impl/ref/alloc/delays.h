// Holds threads up in the middle of a binary allocator's calls, so that a window of two
// instructions stays open while other threads make thousands of calls. A timer interrupts at any
// instruction. Code that seldom runs is reached by waits around the allocator's locks and system
// calls.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    unsigned pause_us;    // the longest
    unsigned interval_us; // between a thread's interruptions, at most; 0 for none
    unsigned odds;        // against a wait at a lock or a system call; 0 for none
    // How many interruptions a thread gets, or 0 for no limit. They also wake one that is blocked,
    // so a crowd would do little else.
    unsigned budget;
    // They end after so long, or never if it is 0. The pauses of threads that share a lock add up.
    unsigned duration_ms;
    bool spares_locks; // and waits only at system calls
    bool awaits_reuse; // after an unmapping, waits until some other thread has made a mapping
} delay_settings;

// Once, before any fork.
void delays_install(void);
// They apply to this thread from now on, even in its destructors. Gives its timer.
int delays_begin(delay_settings settings, uint64_t seed);
// Whether this thread's have had their duration.
bool delays_are_over(void);
// For this thread's timer, or for that of one that has exited.
void delays_end(int timer);
