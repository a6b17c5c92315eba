// The gRPC server. There is one, and only the main thread calls it. Two threads of its own wait for
// the network and decode large requests, and they pass all that they get to that thread.
#pragma once

#include "service/engine/engine.h"
#include "service/protocol/address.h"

typedef struct {
    size_t request_bytes;
    size_t arriving_bytes; // of all the requests that are on their way in
} server_limits;

// Connections wait from here on. Whatever it gives, server_close must follow.
status server_open(address *where, const tls_files *tls, const server_limits *limits, reason *why);
// Gives a descriptor that is readable when server_dispatch has something to do.
int server_start(engine *served);
void server_dispatch(void);
// Health checks say so from now on.
void server_stop_serving(void);
// Once the engine is closed. The last answers get a moment to leave.
void server_close(void);
