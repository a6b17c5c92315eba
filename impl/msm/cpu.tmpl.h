// Pippenger's method on the CPU, with signed digits and a window to each task. Define before
// including:
//   GROUP      the group; the table is GROUP_msm
//   FIELD      its coordinates' field
//   CONSTANTS  the prefix of the scalar field's generated constants

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "base/pages.h"
#include "base/threads.h"
#include "msm/digits.h"
#include "msm/msm.h"

#define PT(verb) JOIN(GROUP, verb)
#define MSM(verb) JOIN(PT(msm), verb)
#define PLAN MSM(plan)
#define AFFINE PT(affine)
#define XYZZ PT(xyzz)
#define SCALAR_BITS JOIN(CONSTANTS, BITS)
#define SCALARS_A_TASK 4096
#define PREFETCH_AHEAD 4

typedef struct {
    const AFFINE *points;
    const scalar *scalars;
    size_t count, threads;
    unsigned window, windows;
    size_t bucket_count, scratch_bytes;
    XYZZ *buckets;   // a set for each thread; the start of the scratch space
    XYZZ *sums;      // one for each window
    int32_t *digits; // window by window
} PLAN;

// The window with the fewest field products on the busiest thread.
static unsigned MSM(best_window)(size_t count, size_t threads) {
    unsigned best = MSM_WINDOW_MIN;
    size_t least = SIZE_MAX;
    for (unsigned window = MSM_WINDOW_MIN; window <= MSM_WINDOW_MAX; window++) {
        size_t turns = divide_up(digit_count(SCALAR_BITS, window), threads);
        size_t products = turns * (10 * count + ((size_t)14 << window));
        if (products < least) {
            least = products;
            best = window;
        }
    }
    return best;
}

static status MSM(open)(void **opened, const void *points, size_t count, const msm_options *options,
                        reason *why) {
    status validity = msm_validate(count, options, why);
    if (validity != STATUS_OK)
        return validity;
    PLAN shape = {.points = points, .count = count, .threads = threads_available()};
    shape.window = options->window == MSM_AUTO ? MSM(best_window)(count, shape.threads)
                                               : (unsigned)options->window;
    shape.windows = digit_count(SCALAR_BITS, shape.window);
    shape.threads = min_size(shape.threads, shape.windows);
    shape.bucket_count = (size_t)1 << (shape.window - 1);
    shape.scratch_bytes = (shape.threads * shape.bucket_count + shape.windows) * sizeof(XYZZ) +
                          shape.windows * count * sizeof(int32_t);
    PLAN *plan = malloc(sizeof *plan);
    shape.buckets = plan ? pages_map_huge(shape.scratch_bytes) : NULL;
    if (!shape.buckets) {
        free(plan);
        return FAIL(why, STATUS_NO_MEMORY, "this MSM needs %zu MiB", shape.scratch_bytes >> 20);
    }
    shape.sums = shape.buckets + shape.threads * shape.bucket_count;
    shape.digits = (int32_t *)(shape.sums + shape.windows);
    *plan = shape;
    *opened = plan;
    return STATUS_OK;
}

static status MSM(load)(void *opaque, const scalar *scalars, reason *why) {
    (void)why;
    ((PLAN *)opaque)->scalars = scalars;
    return STATUS_OK;
}

static void MSM(split_scalars)(void *opaque, size_t task, size_t thread) {
    const PLAN *plan = opaque;
    (void)thread;
    uint32_t order[SCALAR_WORDS], value[SCALAR_WORDS];
    memcpy(order, &(const scalar){JOIN(CONSTANTS, MODULUS)}, sizeof order);
    size_t end = min_size(plan->count, (task + 1) * SCALARS_A_TASK);
    for (size_t i = task * SCALARS_A_TASK; i < end; i++) {
        memcpy(value, &plan->scalars[i], sizeof value);
        digit_reader reader = digits_open(value, order);
        for (size_t window = 0; window < plan->windows; window++)
            plan->digits[window * plan->count + i] = digits_next(&reader, plan->window);
    }
}

static void MSM(sum_window)(void *opaque, size_t window, size_t thread) {
    const PLAN *plan = opaque;
    const int32_t *digits = plan->digits + window * plan->count;
    XYZZ *buckets = plan->buckets + thread * plan->bucket_count;
    memset(buckets, 0, plan->bucket_count * sizeof *buckets);
    for (size_t i = 0; i < plan->count; i++) {
        if (i + PREFETCH_AHEAD < plan->count && digits[i + PREFETCH_AHEAD] != 0)
            for (size_t line = 0; line < sizeof(XYZZ); line += 64)
                __builtin_prefetch((char *)&buckets[abs(digits[i + PREFETCH_AHEAD]) - 1] + line);
        if (digits[i] == 0)
            continue;
        AFFINE point = plan->points[i];
        if (digits[i] < 0)
            JOIN(FIELD, neg)(&point.y, &point.y);
        PT(add_affine)(&buckets[abs(digits[i]) - 1], &point);
    }
    // Bucket k joins the running sum k + 1 times.
    XYZZ running, total;
    PT(set_infinite)(&running);
    PT(set_infinite)(&total);
    for (size_t k = plan->bucket_count; k-- > 0;) {
        PT(add)(&running, &buckets[k]);
        PT(add)(&total, &running);
    }
    plan->sums[window] = total;
}

// sum = terms[0] + 2^shift terms[1] + 2^(2 shift) terms[2] + ...
static void MSM(horner)(void *sum, const void *terms, size_t count, unsigned shift) {
    XYZZ total;
    PT(set_infinite)(&total);
    for (size_t i = count; i-- > 0;) {
        for (unsigned bit = 0; bit < shift; bit++)
            PT(double)(&total);
        PT(add)(&total, (const XYZZ *)terms + i);
    }
    PT(to_affine)(sum, &total);
}

static status MSM(run)(void *opaque, void *sum, readings *phases, reason *why) {
    PLAN *plan = opaque;
    (void)why;
    uint64_t start = clock_wall_ns();
    threads_run(plan->threads, MSM(split_scalars), plan, divide_up(plan->count, SCALARS_A_TASK));
    readings_lap(phases, "digits", &start);
    threads_run(plan->threads, MSM(sum_window), plan, plan->windows);
    MSM(horner)(sum, plan->sums, plan->windows, plan->window);
    readings_lap(phases, "buckets", &start);
    return STATUS_OK;
}

static void MSM(describe)(const void *opaque, readings *facts) {
    const PLAN *plan = opaque;
    readings_add(facts, "window", plan->window);
    readings_add(facts, "threads", (double)plan->threads);
}

static void MSM(close)(void *opaque) {
    PLAN *plan = opaque;
    pages_unmap(plan->buckets, plan->scratch_bytes);
    free(plan);
}

static const msm_table PT(msm) = {MSM(open), MSM(load), MSM(run), MSM(describe), MSM(close)};

#undef PREFETCH_AHEAD
#undef SCALARS_A_TASK
#undef SCALAR_BITS
#undef XYZZ
#undef AFFINE
#undef PLAN
#undef MSM
#undef PT
#undef CONSTANTS
#undef FIELD
#undef GROUP
