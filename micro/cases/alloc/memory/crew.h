// Threads that take turns at a holding's driver, and sleep otherwise. They last as long as the
// worker. The caller is number 0.
#pragma once

#include "cases/alloc/memory/holding.h"

#define CREW_PARAM(usual, meaning)                                                                 \
    { .name = "threads", .fallback = (usual), .help = (meaning), .min = 1, .max = 4096 }

typedef void crew_task(driver *at, size_t thread);

// Gives the driver back.
driver *crew_start(driver *at, size_t count);
size_t crew_size(const driver *at);
// Runs the task on that thread, and waits.
void crew_run(driver *at, size_t thread, crew_task *task);
