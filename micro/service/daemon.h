// assay serve: the server, the engine and the workers, joined by one loop on the main thread.
#pragma once

#include "service/engine/engine.h"
#include "service/protocol/address.h"
#include "service/workers/worker.h"

typedef struct {
    address where;
    tls_files tls;
    worker_orders workers;
    engine_limits limits;
    size_t request_bytes;
    bool preloads[CIRCUITS]; // it does not go on without these
} daemon_settings;

// Returns once a signal has stopped it, or if it cannot start.
status daemon_run(const daemon_settings *settings, reason *why);
