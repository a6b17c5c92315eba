#include "alloc/pool/free_units.h"

#include <string.h>

static gap_summary summarise(uint64_t bits) {
    if (bits == UINT64_MAX)
        return (gap_summary){64, 64, 64};
    gap_summary summary = {(uint32_t)__builtin_ctzll(~bits), (uint32_t)__builtin_clzll(~bits), 0};
    while (bits) {
        bits >>= __builtin_ctzll(bits);
        uint32_t length = (uint32_t)__builtin_ctzll(~bits);
        summary.longest = (uint32_t)max_size(summary.longest, length);
        bits >>= length;
    }
    return summary;
}

// Each half has `half` units.
static gap_summary join(const gap_summary halves[2], uint32_t half) {
    gap_summary low = halves[0], high = halves[1];
    return (gap_summary){
        low.head == half ? half + high.head : low.head,
        high.tail == half ? half + low.tail : high.tail,
        (uint32_t)max_size(max_size(low.longest, high.longest), low.tail + high.head)};
}

void free_units_assign(free_units *units, size_t first, size_t end, bool is_free) {
    bits_assign(units->bits, first, end, is_free);
    size_t low = AREA_WORDS + first / 64, high = AREA_WORDS + (end - 1) / 64;
    for (size_t node = low; node <= high; node++)
        units->tree[node] = summarise(units->bits[node - AREA_WORDS]);
    for (uint32_t half = 64; low > 1; half *= 2) {
        low /= 2;
        high /= 2;
        for (size_t node = low; node <= high; node++)
            units->tree[node] = join(&units->tree[2 * node], half);
    }
}

size_t free_units_find(const free_units *units, size_t count) {
    size_t node = 1, first = 0;
    for (size_t half = AREA_UNITS / 2; node < AREA_WORDS; half /= 2) {
        const gap_summary *halves = &units->tree[node *= 2];
        if (halves[0].longest >= count)
            continue;
        if (halves[0].tail + halves[1].head >= count)
            return first + half - halves[0].tail;
        node++;
        first += half;
    }
    uint64_t starts = units->bits[node - AREA_WORDS];
    for (size_t length = 1, step; length < count; length += step) {
        step = min_size(length, count - length);
        starts &= starts >> step;
    }
    return first + (size_t)__builtin_ctzll(starts);
}

bool free_units_are_consistent(const free_units *units) {
    for (size_t node = 1; node < COUNT_OF(units->tree); node++) {
        gap_summary expected = node >= AREA_WORDS
                                   ? summarise(units->bits[node - AREA_WORDS])
                                   : join(&units->tree[2 * node], AREA_UNITS >> bit_length(node));
        if (memcmp(&expected, &units->tree[node], sizeof expected) != 0)
            return false;
    }
    return true;
}
