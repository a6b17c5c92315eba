// A case of your own: two ways to count the set bits of an array, and the oracle that judges them.
#include <assay.h>

typedef struct {
    uint64_t (*count)(uint64_t word);
} counter;

static uint64_t by_shifting(uint64_t word) {
    uint64_t bits = 0;
    for (; word; word >>= 1)
        bits += word & 1;
    return bits;
}

static uint64_t by_clearing(uint64_t word) {
    uint64_t bits = 0;
    for (; word; word &= word - 1)
        bits++;
    return bits;
}

static uint64_t *words, length, total;

static void *setup(assay_job *job) {
    length = (uint64_t)assay_number(job, "words");
    words = (uint64_t *)assay_memory(job, length * sizeof *words);
    for (uint64_t i = 0; i < length; i++)
        words[i] = (assay_seed(job) + i) * 0x9e3779b97f4a7c15;
    return NULL;
}

static uint64_t loop(assay_job *job, void *state, uint64_t iterations) {
    const counter *way = (const counter *)assay_table(job);
    (void)state;
    for (uint64_t round = 0; round < iterations; round++) {
        total = 0;
        for (uint64_t i = 0; i < length; i++)
            total += way->count(words[i]);
    }
    return iterations * length;
}

static void check(assay_job *job, void *state) {
    uint64_t expected = 0;
    (void)state;
    for (uint64_t i = 0; i < length; i++)
        expected += (uint64_t)__builtin_popcountll(words[i]);
    if (total != expected)
        assay_fail(job, "it counted %zu bits, not %zu", (size_t)total, (size_t)expected);
}

static const counter shifting = {by_shifting}, clearing = {by_clearing};
static const assay_variant variants[] = {
    {.name = "shifting", .table = &shifting}, {.name = "clearing", .table = &clearing}, {0}};
static const assay_option params[] = {
    {.name = "words", .fallback = "1000", .min = 1, .max = 1 << 24}, {0}};
static const assay_case bits_case = {.name = "mine/bits",
                                     .unit = "word",
                                     .params = params,
                                     .variants = variants,
                                     .setup = setup,
                                     .loop = loop,
                                     .check = check};
ASSAY_REGISTER(bits_case)
