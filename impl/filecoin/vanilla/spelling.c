#include "filecoin/vanilla/spelling.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

// The digits have `bits` each, the highest first, and any bits left over must be zero.
static bool unpack(uint8_t *bytes, size_t size, const char *text, const char *digits,
                   unsigned bits) {
    unsigned pending = 0, pending_bits = 0;
    if (strlen(text) != (8 * size + bits - 1) / bits)
        return false;
    for (; *text; text++) {
        const char *digit = strchr(digits, tolower((unsigned char)*text));
        if (!digit)
            return false;
        pending = pending << bits | (unsigned)(digit - digits);
        pending_bits += bits;
        if (pending_bits >= 8) {
            pending_bits -= 8;
            *bytes++ = (uint8_t)(pending >> pending_bits);
            pending %= 1U << pending_bits;
        }
    }
    return pending == 0;
}

bool node_from_hex(uint8_t bytes[NODE_BYTES], const char *text) {
    text += strncasecmp(text, "0x", 2) == 0 ? 2 : 0;
    return unpack(bytes, NODE_BYTES, text, "0123456789abcdef", 4);
}

bool comm_r_from_cid(uint8_t bytes[NODE_BYTES], const char *text) {
    // As varints: version 1, fil-commitment-sealed, poseidon-bls12_381-a2-fc1, and the length.
    static const uint8_t header[] = {1, 0x82, 0xe2, 3, 0x81, 0xe8, 2, NODE_BYTES};
    uint8_t whole[sizeof header + NODE_BYTES] = {0};
    if (tolower((unsigned char)*text) != 'b' ||
        !unpack(whole, sizeof whole, text + 1, "abcdefghijklmnopqrstuvwxyz234567", 5) ||
        memcmp(whole, header, sizeof header) != 0)
        return false;
    memcpy(bytes, whole + sizeof header, NODE_BYTES);
    return true;
}
