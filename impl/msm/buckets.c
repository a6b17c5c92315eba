#include "msm/buckets.h"

#include <string.h>

buckets *buckets_lay_out(memory_block *memory, const group_math *group, size_t count,
                         size_t threads) {
    // A slot in use is held by a bucket, or is one of the two operands of a waiting pair.
    size_t slots = count + (size_t)2 * BATCH_PAIRS;
    buckets *all = memory_take(memory, threads, sizeof *all);
    for (size_t thread = 0; thread < threads; thread++) {
        buckets one = {.group = group};
        one.batch = memory_take(memory, BATCH_PAIRS, sizeof *one.batch);
        one.scratch = memory_take(memory, BATCH_PAIRS, pair_scratch_bytes(group->point_bytes));
        one.held = memory_take(memory, count, sizeof *one.held);
        one.spare = memory_take(memory, slots, sizeof *one.spare);
        one.pool = memory_take(memory, slots, group->point_bytes);
        if (all)
            all[thread] = one;
    }
    return all;
}

void buckets_reset(buckets *work, size_t count) {
    memset(work->held, 0, count * sizeof *work->held);
    work->fresh = work->pool;
    work->spare_count = 0;
}

// A sum makes at most one new pair, so the next batch overwrites only what has been read.
void buckets_flush(buckets *work) {
    size_t count = work->waiting, point_bytes = work->group->point_bytes;
    work->group->add_pairs(work->batch, count, work->scratch);
    work->waiting = 0;
    for (size_t i = 0; i < count; i++) {
        point_pair done = work->batch[i];
        if (done.note.spends_right)
            work->spare[work->spare_count++] = (char *)done.right;
        if (point_is_infinite(done.sum, point_bytes))
            work->spare[work->spare_count++] = done.sum;
        else
            buckets_offer(work, done.note.bucket, done.sum + REF_OWNED + done.note.negated);
    }
}

void buckets_drain(buckets *work) {
    while (work->waiting > 0)
        buckets_flush(work);
}

void buckets_read(const buckets *work, void *point, size_t bucket) {
    point_ref held = work->held[bucket];
    any_point sum = {{0}};
    if (held)
        memcpy(&sum, ref_address(held), work->group->point_bytes);
    if (ref_flags(held) & REF_NEGATED)
        work->group->negate(&sum);
    memcpy(point, &sum, work->group->point_bytes);
}
