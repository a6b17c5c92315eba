// The daemon's decisions: which job runs, which key stays, and what each call is told. It has no
// thread, socket, process or clock of its own, and never blocks, so that tests and the fuzzer can
// put its events in any order. One thread calls it.
#pragma once

#include "service/engine/call.h"
#include "service/workers/tasks.h"

#define SECOND_NS UINT64_C(1000000000)
#define MILLISECOND_NS UINT64_C(1000000)

typedef struct {
    size_t key_bytes; // 0 for no limit
    size_t queue_jobs, queue_bytes;
    size_t kept_results;
    uint64_t kept_ns;
    uint64_t hung_ns; // for one task
} engine_limits;

// None of these may call the engine.
typedef struct {
    // Starts the worker if there is none. It ends in engine_report or engine_lost. `file` is -1 or
    // a job's input, which the engine may close at once.
    void (*assign)(size_t worker, const task *asked, int file);
    // No report of the worker's comes after this, and engine_lost does.
    void (*dismiss)(size_t worker);
    // The size of the key's file, or 0 if there is none.
    size_t (*key_bytes)(circuit_number which);
    uint64_t (*now)(void);
    void (*log)(const char *line);
} engine_world;

typedef struct engine engine;

engine *engine_open(const engine_world *world, const engine_limits *limits,
                    const device_survey *device);
// Cancels the jobs that are left, and answers every call that waits.
void engine_close(engine *own);

// The call is answered exactly once, now or later, unless it is abandoned first.
void engine_take(engine *own, engine_call *call);
// For a call that waits. A job that only calls of Prove wanted is cancelled with the last of them.
void engine_abandon(engine *own, engine_call *call);

void engine_report(engine *own, size_t worker, const task_report *report);
// The worker's process has ended. `how` is such as "crashed with SIGSEGV".
void engine_lost(engine *own, size_t worker, const char *how);

// Starts whatever can start. Call it after the events above, and again within the nanoseconds that
// it gives.
uint64_t engine_advance(engine *own);

// Cancels the jobs that have not begun, and refuses new ones.
void engine_stop(engine *own);
// Whether it was stopped, and has nothing left to do or to hand over.
bool engine_is_done(const engine *own);
