// Runs real threads one at a time, and switches between them only where a policy says. The code
// under test reports each *point* at which it could be stopped: an access to memory, or a call such
// as a lock or a mapping. Threads that the scheduler did not start run freely.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SCHEDULED_MAX = 255, TURN_POINTS_MAX = UINT16_MAX };

typedef enum {
    THREAD_ABSENT,
    THREAD_RESTING, // between two pieces of work
    THREAD_READY,   // running, or stopped at a point
    THREAD_SPINNING,
    THREAD_BLOCKED,
    THREAD_EXITED,
} thread_state;

typedef struct {
    const char *what; // such as "a read"
    const void *site; // the return address in the code under test
    const volatile void *address;
    bool synchronises, only_reads;
    uint8_t bytes; // of an access; 0 for a call
} schedule_point;

typedef struct {
    bool (*pauses)(const schedule_point *before);
    // Called when the running thread has stopped, with where; NULL if it rests or has exited. Gives
    // one that is resting, ready or spinning.
    size_t (*next_thread)(const schedule_point *stopped_at);
} schedule_policy;

// The part of the next that children can inherit. Nothing may be mapped between the two.
void schedule_prepare(void);
// Once in a process. The caller becomes thread 0.
void schedule_begin(const schedule_policy *policy);
// The caller runs freely again. The other threads never run again.
void schedule_end(void);
// After this, a fork's child runs on with no other threads, and it is a fault if it waits for one.
void schedule_expect_fork(bool expected);
// Whether this scheduled thread is such a child.
bool schedule_is_alone(void);

// As pthread_create. The thread waits for its first turn in the given state. It is over when its
// destructors have run, but it never leaves the process, so that libc cannot race with the others.
int schedule_start(pthread_t *id, const pthread_attr_t *attributes, void *run(void *),
                   void *argument, thread_state first);
// Gives false if that thread is not one of ours.
bool schedule_join(pthread_t id, void **result, const schedule_point *at);

bool is_scheduled(void);
// The thread whose turn it is. They are numbered in the order in which they were started.
size_t schedule_running(void);
size_t schedule_thread_count(void);
thread_state schedule_state(size_t thread);

// Each of these may end the caller's turn, and returns at the start of its next one.
void schedule_pass(const schedule_point *at);
void schedule_rest(void);
void schedule_yield(const schedule_point *at);
// Until another thread wakes the point's address.
void schedule_block(const schedule_point *at);

// Makes up to `most` threads ready, those that have waited longest first. Gives how many.
size_t schedule_wake(const volatile void *address, size_t most);
