// Where a daemon listens, and the files that secure the way there.
#pragma once

#include <stdbool.h>

#include "base/status.h"

typedef struct {
    char target[400];  // as gRPC's client takes it
    char path[108];    // of a Unix socket, or empty
    char host[256];    // or else these; an IPv6 address is in brackets
    unsigned port;     // 0 asks for any that is free
    bool on_this_host; // a Unix socket or loopback
} address;

// Takes unix:PATH, unix://PATH, a path with a slash, or HOST:PORT, perhaps after http:// as cuzk's
// tools write it.
status address_read(address *read, const char *written, reason *why);

// Paths of PEM files. Each side has its own certificate, and the authority that signs the other's.
typedef struct {
    const char *certificate, *key, *authority;
} tls_files;

// How a client reaches a daemon.
typedef struct {
    const char *address;
    tls_files tls;
    double wait_seconds;    // for one that is still starting
    double timeout_seconds; // each call's deadline, or 0 for none
} daemon_access;
