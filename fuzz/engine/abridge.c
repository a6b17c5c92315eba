#include "engine/abridge.h"

#include <stdlib.h>

#include "base/digest.h"
#include "base/numbers.h"
#include "base/rng.h"
#include "engine/target.h"

static const char header[ABRIDGED_HEADER_BYTES] = {'a', 'b', 'r', 'i', 'd', 'g', 'e', 'd'};
static bool by_hash, by_header, abridged;
static uint64_t hash;

// Before the targets' constructors.
__attribute__((constructor(101))) static void read_choice(void) {
    by_hash = getenv("ASSAY_FUZZ_ABRIDGE") != NULL;
}

static bool has_header(const uint8_t *bytes, size_t size) {
    return size >= sizeof header && memcmp(bytes, header, sizeof header) == 0;
}

void abridge_begin(const uint8_t **bytes, size_t *size) {
    by_header = has_header(*bytes, *size);
    if (by_header) {
        *bytes += sizeof header;
        *size -= sizeof header;
    }
    hash = rng_mix(digest_bytes(DIGEST_START, *bytes, *size));
}

void abridge_all_but_one_in(size_t odds) {
    abridged = by_header || (by_hash && hash % odds != 0);
    if (abridged)
        trace("the input is abridged");
}

bool is_abridged(void) {
    return abridged;
}

size_t abridged_to(size_t value, size_t most) {
    return abridged ? min_size(value, most) : value;
}

bool abridges_by_hash(void) {
    return by_hash;
}

size_t abridge_add_header(uint8_t *bytes, size_t size) {
    if (has_header(bytes, size))
        return size;
    memmove(bytes + sizeof header, bytes, size);
    memcpy(bytes, header, sizeof header);
    return size + sizeof header;
}
