// Sends a daemon one order many times over. It is a table, so that a case can have it from a module
// and assay-worker needs no gRPC.
#pragma once

#include "service/load/order.h"
#include "service/protocol/address.h"

#define LOAD_MODULE_FILE "libassay-client.so"
#define LOAD_MODULE_SYMBOL "assay_load_table"

enum { CONCURRENCY_MAX = 1024 };

typedef struct connection connection;

typedef struct {
    const proof_order *order;
    const char *request_id; // NULL for a new one each time
    int priority;           // the protocol's number, or 0 for the kind's own
    void *context;
    void (*progress)(void *context, size_t done); // or NULL
} load_plan;

typedef struct {
    // The hash of the sources. It stands for the version of the rest, so it comes first.
    const char *sources;
    // As in rpc/client.h.
    status (*connect)(connection **opened, const daemon_access *access, size_t lanes, reason *why);
    // Fills the batch, with a call of Prove on each lane at all times. A job that does not complete
    // gives STATUS_FAULT. The proofs are not verified.
    status (*run)(connection *link, job_batch *batch, const load_plan *asked, reason *why);
} load_table;

EXPORTED extern const load_table assay_load_table;
