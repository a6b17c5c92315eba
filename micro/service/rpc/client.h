// Calls to any daemon that speaks the protocol, several at once, from one thread.
#pragma once

#include "service/protocol/address.h"
#include "service/protocol/protocol.h"

typedef struct connection connection;

// Each lane is a client of its own, with its own socket and one call at a time. Whatever it gives,
// connection_close must follow.
status connection_open(connection **opened, const daemon_access *access, size_t lanes, reason *why);
// NULL is ignored.
void connection_close(connection *link);

typedef struct {
    size_t index;
    uint64_t sent, ended; // by clock_wall_ns
    int code;             // gRPC's
    const void *response; // if that is CODE_OK
    reason why;           // if not
} call_ending;

typedef struct {
    method method;
    size_t count;
    void *context;
    // What it gives need last only until the next.
    const void *(*request)(void *context, size_t index);
    // After a failure the other calls are cancelled, and no more are made.
    status (*ended)(void *context, const call_ending *ending, reason *why);
} call_batch;

status connection_run(connection *link, const call_batch *batch, reason *why);
// For `ended`: STATUS_OK if there is a response.
status call_status(const call_ending *ending, reason *why);

// One call. The response is for message_free, and NULL after a failure. Gives gRPC's code.
int connection_call(connection *link, void *response, method which, const void *request,
                    reason *why);
