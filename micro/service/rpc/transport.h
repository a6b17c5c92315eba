// What the server and the client both need of gRPC's C library.
#pragma once

#include <glib.h>
#include <grpc/grpc.h>
#include <grpc/grpc_security.h>

#include "service/protocol/address.h"
#include "service/protocol/protocol.h"

#define INTEGER_ARGUMENT(name, number)                                                             \
    { GRPC_ARG_INTEGER, (char *)(name), .value.integer = (int)(number) }

grpc_byte_buffer *buffer_of(const void *message);
// Takes the buffer, and gives its bytes in one piece.
grpc_slice buffer_flatten(grpc_byte_buffer *buffer);
// Takes the buffer, which may be NULL. As message_decode.
void *buffer_decode(grpc_byte_buffer *buffer, const ProtobufCMessageDescriptor *type);

// "/SERVICE/METHOD", for g_free.
char *method_path(method which);
// 0 is never.
gpr_timespec deadline_in(double seconds);

typedef struct {
    char *authority; // NULL without TLS
    grpc_ssl_pem_key_cert_pair own;
} tls_contents;

// All three files or none. Close it, whatever this gives.
status tls_read(tls_contents *read, const tls_files *files, reason *why);
void tls_close(tls_contents *read);
