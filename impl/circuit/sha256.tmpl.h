// SHA-256 (FIPS 180-4) over words of Booleans, row for row as bellpepper builds it.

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
            now->chosen.bits[k] = LC_TRACED(
                work, k, boolean_choose(work, e[i].bits[k], e[i - 1].bits[k], e[i - 2].bits[k]));
        word_constant(&now->constant, round_constants[i]);
        if (i > 0)
            sum_for_a(work, &all, &a[i], before, &e[i - 1], &schedule[i - 1], NULL);
        word_mix(work, &now->a_mixed, &a[i], mix_a, false);
        for (unsigned k = 0; k < WORD_BITS; k++)
            now->majority.bits[k] =
                LC_TRACED(work, 2 * k,
                          boolean_majority(work, a[i].bits[k], a[i - 1].bits[k], a[i - 2].bits[k]));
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
static boolean padded_bit(const circuit *wanted, variable first, size_t index) {
    size_t bits = 8 * wanted->message_bytes;
    if (index < bits)
        return (boolean){(variable)(first + index), false,
                         (wanted->message[index / 8] >> (7 - index % 8) & 1) != 0};
    return boolean_constant(sha256_padding_bit(index, bits));
}

static void synthesize_sha256(builder *work, const circuit *wanted) {
    variable first = (variable)work->out.variables;
    for (size_t i = 0; i < 8 * wanted->message_bytes; i++)
        boolean_allocate(work, wanted->message[i / 8] >> (7 - i % 8) & 1);

    word state[STATE_WORDS], schedule[ROUNDS];
    for (int i = 0; i < STATE_WORDS; i++)
        word_constant(&state[i], initial_state[i]);
    size_t padded_bits = sha256_padded_bits(8 * wanted->message_bytes);
    for (size_t index = 0; index < padded_bits && !work->failed;) {
        for (unsigned i = 0; i < BLOCK_WORDS * WORD_BITS; i++)
            schedule[i / WORD_BITS].bits[WORD_BITS - 1 - i % WORD_BITS] =
                padded_bit(wanted, first, index++);
        compress(work, state, schedule);
    }
    for (unsigned i = 0; i < sizeof work->out.hash; i++)
        work->out.hash[i] = (uint8_t)(word_value(&state[i / 4]) >> (24 - 8 * (i % 4)));
}
