// Pippenger's method on the CPU. One pass drops the zeros, sums the ones' points and lists the
// rest. Tasks then fill and weigh buckets, which leaves a sum for each bit of the scalars. Encoded
// points go a piece at a time, so that only a piece is ever held decoded.
#include "msm/cpu.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/threads.h"
#include "ec/encoding.h"
#include "msm/booth.h"
#include "msm/buckets.h"
#include "msm/cpu_shape.h"

enum { SPLIT_SHARE_MIN = 1 << 12, SPLIT_TASKS_A_THREAD = 4, STAGED_MAX = 128 };
enum { AHEAD = 16, FAR_AHEAD = 80 }; // wide scalars
enum { TERMS_MAX = SCALAR_BITS_MAX + MSM_WINDOW_MAX };

typedef struct {
    scalar doubled;
    point_ref point;
} wide_scalar;

typedef struct {
    memory_block memory;
    const group_math *group;
    const char *points;
    const uint32_t *wires;
    const scalar *scalars;
    size_t count, threads, split_tasks;
    unsigned window_min, window_max;
    bool encoded;
    size_t piece, first, end; // the most points in a piece, and those of the one in hand

    buckets *workers; // by thread
    wide_scalar *wides;
    char *decoded; // the wides' points, if they came encoded
    atomic_size_t wide_count;
    cpu_shape shape;
    char *terms; // XYZZ; term k has weight 2^k
    pthread_mutex_t terms_lock;
} msm_plan;

static msm_plan *lay_out(msm_plan *plan) {
    plan->workers = buckets_lay_out(&plan->memory, plan->group, cpu_shape_buckets(plan->window_max),
                                    plan->threads);
    plan->wides = memory_take(&plan->memory, plan->piece, sizeof *plan->wides);
    plan->decoded =
        memory_take(&plan->memory, plan->encoded ? plan->piece : 0, plan->group->point_bytes);
    plan->terms = memory_take(&plan->memory, TERMS_MAX, 2 * plan->group->point_bytes);
    return memory_take_copy(&plan->memory, plan, sizeof *plan);
}

static msm_plan plan_of(const group_math *group, size_t count, const msm_options *options) {
    msm_plan plan = {
        .group = group,
        .encoded = options->encoded,
        .wires = options->wires,
        .count = count,
        .threads = min_size(options->threads ? options->threads : SIZE_MAX, threads_available()),
        .terms_lock = PTHREAD_MUTEX_INITIALIZER};
    plan.piece = plan.encoded ? cpu_shape_piece(count, plan.threads, options->memory_mib,
                                                group->point_bytes + sizeof(wide_scalar))
                              : count;
    plan.split_tasks =
        min_size(divide_up(plan.piece, SPLIT_SHARE_MIN), SPLIT_TASKS_A_THREAD * plan.threads);
    bool fixed = options->window != MSM_AUTO;
    plan.window_min = fixed ? (unsigned)options->window : MSM_WINDOW_MIN;
    plan.shape = cpu_shape_choose(group, plan.piece, plan.threads, plan.window_min,
                                  fixed ? plan.window_min : MSM_WINDOW_MAX);
    plan.window_max = plan.shape.window;
    lay_out(&plan);
    return plan;
}

size_t cpu_msm_bytes(const group_math *group, size_t count, const msm_options *options) {
    return plan_of(group, count, options).memory.used;
}

status cpu_msm_open(void **opened, const group_math *group, const void *points, size_t count,
                    const msm_options *options, reason *why) {
    if (msm_validate(count, options, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    msm_plan plan = plan_of(group, count, options);
    plan.points = points;
    if (memory_open(&plan.memory, "an MSM", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    *opened = lay_out(&plan);
    return STATUS_OK;
}

status cpu_msm_load(void *opaque, const scalar *scalars, reason *why) {
    (void)why;
    ((msm_plan *)opaque)->scalars = scalars;
    return STATUS_OK;
}

static void add_to_terms(msm_plan *plan, size_t first_term, const buckets *work,
                         size_t first_bucket, size_t count) {
    pthread_mutex_lock(&plan->terms_lock);
    for (size_t i = 0; i < count; i++) {
        any_point sum;
        buckets_read(work, &sum, first_bucket + i);
        plan->group->accumulate(plan->terms + (first_term + i) * 2 * plan->group->point_bytes,
                                &sum);
    }
    pthread_mutex_unlock(&plan->terms_lock);
}

static void append_wides(msm_plan *plan, const wide_scalar *staged, size_t count) {
    memcpy(plan->wides + atomic_fetch_add(&plan->wide_count, count), staged,
           count * sizeof *staged);
}

static const scalar *scalar_at(const msm_plan *plan, size_t point) {
    return &plan->scalars[plan->wires ? plan->wires[point] : point];
}

static void split_in_place(msm_plan *plan, buckets *work, size_t first, size_t end) {
    size_t point_bytes = plan->group->point_bytes, staged_count = 0;
    wide_scalar staged[STAGED_MAX];
    for (size_t i = first; i < end; i++) {
        const scalar *value = scalar_at(plan, i);
        const char *point = plan->points + i * point_bytes;
        if (scalar_is_zero(value) || point_is_infinite(point, point_bytes))
            continue;
        if (scalar_is_bit(value)) {
            buckets_add(work, 0, point);
            continue;
        }
        wide_scalar *wide = &staged[staged_count++];
        wide->point = point + booth_open(&wide->doubled, value, plan->group->scalars);
        if (staged_count == STAGED_MAX) {
            append_wides(plan, staged, staged_count);
            staged_count = 0;
        }
    }
    append_wides(plan, staged, staged_count);
}

// Decodes at most STAGED_MAX points, none of whose `values` is zero.
static void split_some(msm_plan *plan, buckets *work, const char *const *from,
                       const scalar *const *values, size_t count) {
    const size_t point_bytes = plan->group->point_bytes;
    any_point room[STAGED_MAX];
    size_t wide[STAGED_MAX], wides = 0;
    points_decode_each(plan->group, room, from, count);
    for (size_t i = 0; i < count; i++) {
        const char *point = (const char *)room + i * point_bytes;
        if (point_is_infinite(point, point_bytes))
            continue;
        if (scalar_is_bit(values[i]))
            buckets_add_copy(work, 0, point);
        else
            wide[wides++] = i;
    }
    for (size_t i = 0, at = atomic_fetch_add(&plan->wide_count, wides); i < wides; i++, at++) {
        const char *point = memcpy(plan->decoded + at * point_bytes,
                                   (const char *)room + wide[i] * point_bytes, point_bytes);
        plan->wides[at].point =
            point + booth_open(&plan->wides[at].doubled, values[wide[i]], plan->group->scalars);
    }
}

// The points of zeros are never read.
static void split_encoded(msm_plan *plan, buckets *work, size_t first, size_t end) {
    while (first < end) {
        const char *from[STAGED_MAX];
        const scalar *values[STAGED_MAX];
        size_t count = 0;
        for (; first < end && count < STAGED_MAX; first++) {
            from[count] = plan->points + first * plan->group->point_bytes;
            values[count] = scalar_at(plan, first);
            count += !scalar_is_zero(values[count]);
        }
        split_some(plan, work, from, values, count);
    }
}

static void split_task(void *opaque, size_t task, size_t thread) {
    msm_plan *plan = opaque;
    buckets *work = &plan->workers[thread];
    const size_t count = plan->end - plan->first;
    buckets_reset(work, 1);
    (plan->encoded ? split_encoded
                   : split_in_place)(plan, work, plan->first + count * task / plan->split_tasks,
                                     plan->first + count * (task + 1) / plan->split_tasks);
    buckets_drain(work);
    add_to_terms(plan, 0, work, 0, 1);
}

static void begin(msm_plan *plan) {
    plan->end = 0;
    memset(plan->terms, 0, TERMS_MAX * (2 * plan->group->point_bytes));
}

static void split_next_piece(msm_plan *plan, readings *phases, uint64_t *mark) {
    plan->first = plan->end;
    plan->end = min_size(plan->first + plan->piece, plan->count);
    plan->wide_count = 0;
    threads_run(plan->threads, split_task, plan, plan->split_tasks);
    readings_lap(phases, "split", mark);
}

// A sum that goes to several buckets is only lent to them.
static void lend(buckets *work, size_t to, size_t from) {
    point_ref sum = work->held[from];
    if (sum)
        buckets_add(work, to, sum - (ref_flags(sum) & REF_OWNED));
}

static void lend_by_bits(buckets *work, size_t first_bit, size_t first, size_t count) {
    for (size_t index = 1; index < count; index++)
        for (size_t bits = index; bits; bits &= bits - 1)
            lend(work, first_bit + (size_t)__builtin_ctzl(bits), first + index);
}

static void weigh(buckets *work, const set_layout *set, size_t sets) {
    size_t low_mask = ((size_t)1 << set->low_bits) - 1;
    for (size_t base = 0; base < sets * set->size; base += set->size) {
        for (size_t magnitude = 1; magnitude < set->lows; magnitude++) {
            lend(work, base + set->lows + (magnitude & low_mask), base + magnitude);
            lend(work, base + set->highs + (magnitude >> set->low_bits), base + magnitude);
        }
    }
    buckets_drain(work);
    for (size_t base = 0; base < sets * set->size; base += set->size) {
        lend_by_bits(work, base + set->bits, base + set->lows, set->highs - set->lows);
        lend_by_bits(work, base + set->bits + set->low_bits, base + set->highs,
                     set->bits - set->highs);
    }
    buckets_drain(work);
}

static void window_task(void *opaque, size_t task, size_t thread) {
    msm_plan *plan = opaque;
    buckets *work = &plan->workers[thread];
    const cpu_shape shape = plan->shape;
    const set_layout set = set_layout_of(shape.window);
    unsigned first = (unsigned)(task / shape.slices) * shape.sets;
    unsigned sets = (unsigned)min_size(shape.sets, shape.windows - first);
    size_t slice = task % shape.slices, count = plan->wide_count;
    buckets_reset(work, sets * set.size);
    const wide_scalar *end = plan->wides + count * (slice + 1) / shape.slices;
    for (const wide_scalar *wide = plan->wides + count * slice / shape.slices; wide < end; wide++) {
        for (unsigned i = 0; i < sets; i++) {
            int32_t digit = booth_digit(&wide->doubled, first + i, shape.window);
            if (digit != 0)
                buckets_add(work, i * set.size + (size_t)abs(digit),
                            ref_address(wide->point) + (ref_flags(wide->point) ^ (digit < 0)));
        }
        // The buckets of a window that has a task to itself are too many for the cache.
        if (sets == 1 && end - wide > FAR_AHEAD) {
            __builtin_prefetch(wide + FAR_AHEAD);
            __builtin_prefetch(
                &work->held[abs(booth_digit(&wide[AHEAD].doubled, first, shape.window))]);
        }
    }
    buckets_drain(work);
    weigh(work, &set, sets);
    for (unsigned i = 0; i < sets; i++)
        add_to_terms(plan, (size_t)(first + i) * shape.window, work, i * set.size + set.bits,
                     shape.window);
}

static void sum_wides(msm_plan *plan) {
    plan->shape = cpu_shape_choose(plan->group, plan->wide_count, plan->threads, plan->window_min,
                                   plan->window_max);
    if (plan->wide_count > 0)
        threads_run(plan->threads, window_task, plan,
                    divide_up(plan->shape.windows, plan->shape.sets) * plan->shape.slices);
}

status cpu_msm_run(void *opaque, void *sum, readings *phases, reason *why) {
    msm_plan *plan = opaque;
    (void)why;
    uint64_t mark = clock_wall_ns();
    begin(plan);
    do {
        split_next_piece(plan, phases, &mark);
        sum_wides(plan);
        readings_lap(phases, "buckets", &mark);
    } while (plan->end < plan->count);
    plan->group->horner(sum, plan->terms, TERMS_MAX);
    readings_lap(phases, "buckets", &mark);
    return STATUS_OK;
}

status cpu_msm_sum_ones(void *opaque, void *sum, size_t *wide, readings *phases, reason *why) {
    msm_plan *plan = opaque;
    (void)why;
    uint64_t mark = clock_wall_ns();
    begin(plan);
    *wide = 0;
    do {
        split_next_piece(plan, phases, &mark);
        *wide += plan->wide_count;
    } while (plan->end < plan->count);
    plan->group->horner(sum, plan->terms, 1);
    return STATUS_OK;
}

void cpu_msm_describe(const void *opaque, readings *facts) {
    const msm_plan *plan = opaque;
    readings_add(facts, "window", plan->shape.window);
    readings_add(facts, "threads", (double)plan->threads);
}

void cpu_msm_close(void *plan) {
    memory_close(((msm_plan *)plan)->memory);
}
