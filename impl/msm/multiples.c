// A table has every magnitude of a digit in every window, so a multiple is a sum of one entry for
// each window.
#include "msm/multiples.h"

#include <stdlib.h>

#include "base/threads.h"
#include "msm/booth.h"
#include "msm/buckets.h"
#include "msm/msm.h"

enum { WINDOW_MAX = 16, SHARE = 4 * BATCH_PAIRS };

typedef struct {
    memory_block memory;
    const group_math *group;
    unsigned window, windows;
    size_t threads, row_bytes;
    char *table;
    buckets *workers;
    char *points;
    const factor_list *factors;
} multiplier;

static void lay_out(multiplier *job) {
    job->table = memory_take(&job->memory, job->windows, job->row_bytes);
    job->workers = buckets_lay_out(&job->memory, job->group, SHARE, job->threads);
}

static char *entry(const multiplier *job, size_t window, size_t magnitude) {
    return job->table + window * job->row_bytes + (magnitude - 1) * job->group->point_bytes;
}

// From its first entry, doubling what is known each time.
static void fill_row(void *opaque, size_t window, size_t thread) {
    const multiplier *job = opaque;
    const buckets *work = &job->workers[thread];
    for (size_t known = 1; known < (size_t)1 << (job->window - 1); known *= 2) {
        size_t count = min_size(known, BATCH_PAIRS);
        for (size_t first = 1; first <= known; first += count) {
            for (size_t i = 0; i < count; i++)
                work->batch[i] =
                    (point_pair){entry(job, window, first + i), entry(job, window, known),
                                 entry(job, window, known + first + i)};
            job->group->add_pairs(work->batch, count, work->scratch);
        }
    }
}

static void multiply_share(void *opaque, size_t task, size_t thread) {
    const multiplier *job = opaque;
    buckets *work = &job->workers[thread];
    size_t first = task * SHARE, count = min_size(SHARE, job->factors->count - first);
    buckets_reset(work, count);
    for (size_t i = 0; i < count; i++) {
        scalar plain, doubled;
        scalar_to_plain(job->group->scalars, &plain, factor_at(job->factors, first + i));
        bool negated = booth_open(&doubled, &plain, job->group->scalars);
        for (unsigned window = 0; window < job->windows; window++) {
            int32_t digit = booth_digit(&doubled, window, job->window);
            if (digit != 0)
                buckets_add(work, i,
                            entry(job, window, (size_t)abs(digit)) + (negated ^ (digit < 0)));
        }
    }
    buckets_drain(work);
    for (size_t i = 0; i < count; i++)
        buckets_read(work, job->points + (first + i) * job->group->point_bytes, i);
}

status multiples_write(const group_math *group, void *points, const factor_list *factors,
                       reason *why) {
    size_t count = factors->count;
    multiplier job = {
        .group = group, .threads = threads_available(), .points = points, .factors = factors};
    job.window = (unsigned)min_size(max_size(bit_length(count / 8), MSM_WINDOW_MIN), WINDOW_MAX);
    job.windows = digit_count(group->scalars->bits, job.window);
    job.row_bytes = group->point_bytes << (job.window - 1);
    lay_out(&job);
    if (memory_open(&job.memory, "a table of the generator's multiples", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    lay_out(&job);
    memcpy(job.table, group->generator, group->point_bytes);
    for (size_t window = 1; window < job.windows; window++)
        group->combine(entry(&job, window, 1), (const void *const[]){entry(&job, window - 1, 1)},
                       &(const scalar){{UINT64_C(1) << job.window}}, 1);
    threads_run(job.threads, fill_row, &job, job.windows);
    threads_run(job.threads, multiply_share, &job, divide_up(count, SHARE));
    memory_close(job.memory);
    return STATUS_OK;
}
