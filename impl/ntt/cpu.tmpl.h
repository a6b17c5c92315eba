// The transform on the CPU. Define before including:
//   FIELD      the scalar field; the table is FIELD_ntt
//   CONSTANTS  the prefix of its generated constants
//
// Block k of any stage holds the polynomial modulo x^m - t[k]^2, and Cooley-Tukey butterflies
// split it into low + t[k] high and low - t[k] high. A block thus needs one twiddle, and the
// table t is the powers of the root in bit-reversed order.

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "base/pages.h"
#include "base/threads.h"
#include "ntt/ntt.h"

#define FE(verb) JOIN(FIELD, verb)
#define NTT(verb) JOIN(FE(ntt), verb)
#define PLAN NTT(plan)

// Below this many elements a task costs less than starting a thread.
#define TASK_LOG_MIN 11

typedef struct {
    size_t size, threads;
    size_t tasks;       // a power of two
    size_t block_count; // in the stage that is being shared out
    FIELD *values, *twiddles;
} PLAN;

static void NTT(close)(void *opaque) {
    PLAN *plan = opaque;
    pages_unmap(plan->values, plan->size * sizeof(FIELD));
    pages_unmap(plan->twiddles, plan->size / 2 * sizeof(FIELD));
    free(plan);
}

static void NTT(fill_twiddles)(FIELD *twiddles, unsigned log_n) {
    FE(set_one)(&twiddles[0]);
    for (unsigned bit = 0; bit + 2 <= log_n; bit++) {
        FIELD root = {JOIN(CONSTANTS, ROOT)};
        for (unsigned order = JOIN(CONSTANTS, ROOT_LOG_ORDER); order > bit + 2; order--)
            FE(sqr)(&root, &root);
        size_t known = (size_t)1 << bit;
        for (size_t k = 0; k < known; k++)
            FE(mul)(&twiddles[known + k], &twiddles[k], &root);
    }
}

static status NTT(open)(void **opened, unsigned log_n, reason *why) {
    if (log_n > NTT_LOG_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "an NTT has at most 2^%d elements", NTT_LOG_MAX);
    PLAN *plan = calloc(1, sizeof *plan);
    if (!plan)
        return FAIL(why, STATUS_NO_MEMORY, "no memory for an NTT's plan");
    plan->size = (size_t)1 << log_n;
    plan->threads = threads_available();
    plan->tasks = 1;
    while (plan->threads > 1 && plan->tasks < 2 * plan->threads &&
           plan->size / plan->tasks > 1 << TASK_LOG_MIN)
        plan->tasks *= 2;
    plan->values = pages_map_huge(plan->size * sizeof(FIELD));
    plan->twiddles = pages_map_huge(plan->size / 2 * sizeof(FIELD));
    if (!plan->values || !plan->twiddles) {
        NTT(close)(plan);
        return FAIL(why, STATUS_NO_MEMORY, "an NTT of 2^%u elements needs %zu MiB", log_n,
                    (sizeof(FIELD) * 3 / 2 << log_n) >> 20);
    }
    NTT(fill_twiddles)(plan->twiddles, log_n);
    *opened = plan;
    return STATUS_OK;
}

static status NTT(load)(void *opaque, const scalar *coefficients, reason *why) {
    PLAN *plan = opaque;
    (void)why;
    memcpy(plan->values, coefficients, plan->size * sizeof(FIELD));
    return STATUS_OK;
}

static status NTT(read)(void *opaque, scalar *values, reason *why) {
    const PLAN *plan = opaque;
    (void)why;
    memcpy(values, plan->values, plan->size * sizeof(FIELD));
    return STATUS_OK;
}

// Butterflies [first, first + count) of a block whose halves have `half` elements.
static void NTT(butterflies)(const PLAN *plan, size_t block, size_t half, size_t first,
                             size_t count) {
    FIELD *low = plan->values + 2 * half * block + first, *high = low + half;
    for (size_t i = 0; i < count; i++) {
        FIELD turned = high[i];
        if (block != 0)
            FE(mul)(&turned, &high[i], &plan->twiddles[block]);
        FE(sub)(&high[i], &low[i], &turned);
        FE(add)(&low[i], &low[i], &turned);
    }
}

// Depth first, so that a block is finished while it is in the cache.
static void NTT(finish_block)(const PLAN *plan, size_t block, size_t half) {
    NTT(butterflies)(plan, block, half, 0, half);
    if (half > 1) {
        NTT(finish_block)(plan, 2 * block, half / 2);
        NTT(finish_block)(plan, 2 * block + 1, half / 2);
    }
}

static void NTT(task)(void *opaque, size_t index, size_t thread) {
    const PLAN *plan = opaque;
    (void)thread;
    size_t half = plan->size / plan->block_count / 2, shares = plan->tasks / plan->block_count;
    if (shares == 1)
        NTT(finish_block)(plan, index, half);
    else
        NTT(butterflies)(plan, index / shares, half, index % shares * half / shares, half / shares);
}

static status NTT(forward)(void *opaque, readings *phases, reason *why) {
    PLAN *plan = opaque;
    (void)why;
    uint64_t start = clock_wall_ns();
    for (plan->block_count = 1; plan->block_count <= plan->tasks; plan->block_count *= 2)
        threads_run(plan->threads, NTT(task), plan, plan->tasks);
    readings_lap(phases, "butterflies", &start);
    return STATUS_OK;
}

static const ntt_table FE(ntt) = {NTT(open), NTT(load), NTT(forward), NTT(read), NTT(close)};

#undef TASK_LOG_MIN
#undef PLAN
#undef NTT
#undef FE
#undef CONSTANTS
#undef FIELD
