// The actions of assay client. `operands` are those after the action's name.
#pragma once

#include "cli/service/commands.h"
#include "service/rpc/client.h"

status client_single(char **operands, reason *why);
status client_batch(char **operands, reason *why);

// With a lane for each of the clients that `count` calls are to be shared among.
status client_connect(connection **link, size_t count, reason *why);
size_t client_concurrency(size_t count);
// Sorts them.
void print_latencies(double *nanoseconds, size_t count);
