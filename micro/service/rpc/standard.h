// gRPC's health and reflection services, which its C library leaves to the program. These take the
// request's buffer.
#pragma once

#include "service/rpc/transport.h"

// After the engine's methods.
enum { ROUTE_HEALTH_CHECK = METHODS, ROUTE_HEALTH_WATCH, ROUTE_REFLECTION, ROUTE_UNKNOWN };
int route_of(grpc_slice path);

bool health_is_ours(grpc_byte_buffer *request);
grpc_byte_buffer *health_response(bool ours, bool serving);

grpc_byte_buffer *reflection_response(grpc_byte_buffer *request);
