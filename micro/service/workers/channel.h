// Whole messages over a SOCK_SEQPACKET socket, each perhaps with a file.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// `file` may be -1.
bool channel_send(int socket, const void *message, size_t size, int file);
// False at the end, or if the socket does not block and has nothing. `file` may be NULL.
bool channel_receive(int socket, void *message, size_t size, int *file);
