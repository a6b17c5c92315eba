// 32 bytes as people write them. These give false if the text is anything else.
#pragma once

#include "filecoin/shape.h"

// 64 digits, first byte first, perhaps after 0x.
bool node_from_hex(uint8_t bytes[NODE_BYTES], const char *text);
// A sealed sector's CID, in base32.
bool comm_r_from_cid(uint8_t bytes[NODE_BYTES], const char *text);
