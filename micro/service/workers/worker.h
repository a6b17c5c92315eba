// A worker process. It is the daemon's own program, run as `PROGRAM WORKER_WORD TITLE`.
#pragma once

#include <limits.h>

#include "service/workers/tasks.h"

#define WORKER_WORD "__worker"
enum { WORKER_SOCKET = 3, SURVEYOR = WORKERS };

// The first message on its socket. Tasks follow, but the surveyor only answers, and ends.
typedef struct {
    size_t worker;
    char folder[PATH_MAX], cuda_module[PATH_MAX];
    device_choice device;
    size_t card_bytes; // the most for one key, or 0
} worker_orders;

typedef struct {
    status outcome;
    reason why;
    device_survey found;
} survey_report;

// Gives the exit status.
int worker_main(void);
