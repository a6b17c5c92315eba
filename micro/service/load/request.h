// An order as the protocol's message.
#pragma once

#include "service/load/order.h"
#include "service/protocol/protocol.h"

// It points into the order. Its vanilla_proofs are for g_free.
proof_request request_of(const proof_order *order);
