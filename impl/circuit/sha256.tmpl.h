// SHA-256 (FIPS 180-4) over words of Booleans, row for row as bellpepper builds it.

enum { BLOCK_BYTES = 64, BLOCK_WORDS = 16, STATE_WORDS = 8, ROUNDS = 64 };

static const uint32_t initial_state[STATE_WORDS] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                                    0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

static const uint32_t round_constants[ROUNDS] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

// For word_mix: the standard's two small sigmas, and its two large ones.
static const unsigned mix_low[] = {7, 18, 3}, mix_high[] = {17, 19, 10}, mix_a[] = {2, 13, 22},
                      mix_e[] = {6, 11, 25};

static void extend_schedule(builder *work, equalities *all, word *schedule) {
    for (word *next = schedule + BLOCK_WORDS; next < schedule + ROUNDS; next++) {
        word low, high;
        word_mix(work, &low, next - 15, mix_low, true);
        word_mix(work, &high, next - 2, mix_high, true);
        const word *addends[] = {next - 16, &low, next - 7, &high};
        word_sum(work, all, next, addends, COUNT_OF(addends));
    }
}

// What a round works out for the new a and e. Their sums wait for the next round, so that the last
// round's can take in the old state for free.
typedef struct {
    word e_mixed, chosen, constant, a_mixed, majority;
} round_words;

// `a` and `e` point at that round's own, in histories where b, c, d and f, g, h stand before them.
static void sum_for_e(builder *work, equalities *all, word *out, const round_words *round,
                      const word *a, const word *e, const word *message, const word *extra) {
    const word *addends[] = {e - 3,   &round->e_mixed, &round->chosen, &round->constant,
                             message, a - 3,           extra};
    word_sum(work, all, out, addends, COUNT_OF(addends) - !extra);
}

static void sum_for_a(builder *work, equalities *all, word *out, const round_words *round,
                      const word *e, const word *message, const word *extra) {
    const word *addends[] = {e - 3,   &round->e_mixed, &round->chosen,   &round->constant,
                             message, &round->a_mixed, &round->majority, extra};
    word_sum(work, all, out, addends, COUNT_OF(addends) - !extra);
}

// `schedule` starts with the block's 16 words.
static void compress(builder *work, word *state, word *schedule) {
    equalities all;
    equalities_begin(work, &all);
    extend_schedule(work, &all, schedule);

    word a_history[ROUNDS + 3], e_history[ROUNDS + 3], *a = a_history + 3, *e = e_history + 3;
    for (int age = 0; age < 4; age++) {
        a[-age] = state[age];
        e[-age] = state[4 + age];
    }
    round_words rounds[2];
    for (int i = 0; i < ROUNDS; i++) {
        round_words *now = &rounds[i & 1], *before = &rounds[~i & 1];
        if (i > 0)
            sum_for_e(work, &all, &e[i], before, &a[i - 1], &e[i - 1], &schedule[i - 1], NULL);
        word_mix(work, &now->e_mixed, &e[i], mix_e, false);
        for (unsigned k = 0; k < WORD_BITS; k++)
            now->chosen.bits[k] =
                boolean_choose(work, e[i].bits[k], e[i - 1].bits[k], e[i - 2].bits[k]);
        word_constant(&now->constant, round_constants[i]);
        if (i > 0)
            sum_for_a(work, &all, &a[i], before, &e[i - 1], &schedule[i - 1], NULL);
        word_mix(work, &now->a_mixed, &a[i], mix_a, false);
        for (unsigned k = 0; k < WORD_BITS; k++)
            now->majority.bits[k] =
                boolean_majority(work, a[i].bits[k], a[i - 1].bits[k], a[i - 2].bits[k]);
    }

    enum { LAST = ROUNDS - 1 };
    for (int i = 0; i < STATE_WORDS; i++) {
        if (i == 0) {
            sum_for_a(work, &all, &state[i], &rounds[LAST & 1], &e[LAST], &schedule[LAST],
                      &state[i]);
        } else if (i == 4) {
            sum_for_e(work, &all, &state[i], &rounds[LAST & 1], &a[LAST], &e[LAST], &schedule[LAST],
                      &state[i]);
        } else {
            const word *addends[] = {&state[i], &(i < 4 ? a : e)[ROUNDS - i % 4]};
            word_sum(work, &all, &state[i], addends, COUNT_OF(addends));
        }
    }
    equalities_end(work, &all);
}

// Bit `index` of the padded message, high bits first. The message's own are variables from `first`.
static boolean padded_bit(const circuit *wanted, variable first, size_t index, size_t padded_bits) {
    size_t bits = 8 * wanted->message_bytes, from_end = padded_bits - 1 - index;
    if (index < bits)
        return (boolean){(variable)(first + index), false,
                         (wanted->message[index / 8] >> (7 - index % 8) & 1) != 0};
    return boolean_constant(index == bits || (from_end < 64 && bits >> from_end & 1));
}

static void synthesize_sha256(builder *work, const circuit *wanted) {
    variable first = (variable)work->out.variables;
    for (size_t i = 0; i < 8 * wanted->message_bytes; i++)
        boolean_allocate(work, wanted->message[i / 8] >> (7 - i % 8) & 1);

    word state[STATE_WORDS], schedule[ROUNDS];
    for (int i = 0; i < STATE_WORDS; i++)
        word_constant(&state[i], initial_state[i]);
    size_t padded_bits = 8 * align_up(wanted->message_bytes + 9, BLOCK_BYTES);
    for (size_t index = 0; index < padded_bits && !work->failed;) {
        for (unsigned i = 0; i < BLOCK_WORDS * WORD_BITS; i++)
            schedule[i / WORD_BITS].bits[WORD_BITS - 1 - i % WORD_BITS] =
                padded_bit(wanted, first, index++, padded_bits);
        compress(work, state, schedule);
    }
    for (unsigned i = 0; i < sizeof work->out.hash; i++)
        work->out.hash[i] = (uint8_t)(word_value(&state[i / 4]) >> (24 - 8 * (i % 4)));
}
