#include "circuit/netlist/sha256_words.h"

#include <stdbool.h>
#include <string.h>

#include "base/check.h"
#include "base/numbers.h"

typedef struct {
    uint64_t results[SHA256_OPERATIONS];
    size_t count;
} operations;

static ALWAYS_INLINE uint32_t keep(operations *done, uint64_t result) {
    done->results[done->count++] = result;
    return (uint32_t)result;
}

static ALWAYS_INLINE uint32_t rotate(uint32_t value, unsigned amount) {
    return value >> amount | value << (WORD_BITS - amount);
}

static ALWAYS_INLINE uint64_t mix(operations *done, uint32_t value, const unsigned amounts[3],
                                  bool shift_last) {
    uint32_t two = keep(done, rotate(value, amounts[0]) ^ rotate(value, amounts[1]));
    return keep(done, two ^ (shift_last ? value >> amounts[2] : rotate(value, amounts[2])));
}

// Moves bit i to 2 i.
static ALWAYS_INLINE uint64_t spread(uint64_t bits) {
    bits = (bits | bits << 16) & 0x0000ffff0000ffff;
    bits = (bits | bits << 8) & 0x00ff00ff00ff00ff;
    bits = (bits | bits << 4) & 0x0f0f0f0f0f0f0f0f;
    bits = (bits | bits << 2) & 0x3333333333333333;
    return (bits | bits << 1) & 0x5555555555555555;
}

// As in the gadget, a round's two sums wait for the next round.
static void compress(operations *done, const uint32_t *state, const uint32_t *message) {
    uint32_t w[ROUNDS], a_history[ROUNDS + 3], e_history[ROUNDS + 3];
    memcpy(w, message, BLOCK_BYTES);
    for (int i = BLOCK_WORDS; i < ROUNDS; i++) {
        uint64_t low = mix(done, w[i - 15], mix_low, true);
        w[i] = keep(done, low + mix(done, w[i - 2], mix_high, true) + w[i - 16] + w[i - 7]);
    }
    uint32_t *a = a_history + 3, *e = e_history + 3;
    for (int age = 0; age < 4; age++) {
        a[-age] = state[age];
        e[-age] = state[4 + age];
    }
    uint64_t next_a = 0, next_e = 0;
    for (int i = 0; i < ROUNDS; i++) {
        if (i > 0)
            e[i] = keep(done, next_e);
        uint64_t common = mix(done, e[i], mix_e, false);
        common += keep(done, (e[i] & e[i - 1]) | (~e[i] & e[i - 2]));
        common += (uint64_t)e[i - 3] + round_constants[i] + w[i];
        if (i > 0)
            a[i] = keep(done, next_a);
        next_e = common + a[i - 3];
        next_a = common + mix(done, a[i], mix_a, false);
        uint32_t both = a[i - 1] & a[i - 2], majority = both | (a[i] & (a[i - 1] | a[i - 2]));
        keep(done, spread(majority) | spread(both) << 1);
        next_a += majority;
    }
    for (int i = 0; i < STATE_WORDS; i++)
        keep(done, state[i] + (i == 0   ? next_a
                               : i == 4 ? next_e
                                        : (i < 4 ? a : e)[ROUNDS - i % 4]));
}

// The bits of `value` that `mask` has, moved together.
static uint64_t extract(uint64_t value, uint64_t mask) {
    if (LIKELY((mask & (mask + 1)) == 0))
        return value & mask;
    uint64_t packed = 0;
    for (unsigned count = 0; mask != 0; mask &= mask - 1)
        packed |= (value >> __builtin_ctzll(mask) & 1) << count++;
    return packed;
}

void sha256_wires(uint64_t *bits, const sha256_layout *layout,
                  const uint32_t operands[STATE_WORDS + BLOCK_WORDS]) {
    operations done;
    done.count = 0;
    compress(&done, operands, operands + STATE_WORDS);
    ASSERT(done.count == SHA256_OPERATIONS);
    uint64_t pending = 0;
    unsigned used = 0;
    for (size_t i = 0; i < SHA256_OPERATIONS; i++) {
        const uint64_t next = extract(done.results[i] ^ layout->negated[i], layout->kept[i]);
        const unsigned total = used + count_bits(layout->kept[i]);
        pending |= next << used;
        if (total >= 64) {
            *bits++ = pending;
            pending = next >> 1 >> (63 - used);
        }
        used = total % 64;
    }
    if (used > 0)
        *bits = pending;
}
