// The daemon's worker processes, as the engine's world. There is one set, and only the main thread
// calls it. SIGCHLD is blocked, and so are the signals that workers must outlive.
#pragma once

#include <poll.h>

#include "service/engine/engine.h"
#include "service/workers/worker.h"

extern const engine_world processes_world;

// Has a process look at the device, so that this one never starts CUDA. Later workers insist on
// what it found: one that fell back to the CPU would take minutes for a partition.
status processes_open(device_survey *found, const worker_orders *orders, reason *why);
// Ends every worker, and waits for it.
void processes_close(void);

// What to wait on, beside SIGCHLD. Gives whether there is news already.
bool processes_watch(struct pollfd sources[WORKERS]);
// Tells the engine of reports, and of workers that have ended.
void processes_collect(engine *listener, const struct pollfd sources[WORKERS], bool child_ended);
