// Binds a server to an address, under the rule that only its owner or a certificate gets in.
#pragma once

#include "service/rpc/transport.h"

// Fills in the port if it was 0. Call it before any thread makes a file.
status server_listen(grpc_server *server, address *where, const tls_files *files, reason *why);
