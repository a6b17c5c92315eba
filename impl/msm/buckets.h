// Sums points into buckets by batched affine additions, on one thread.
//
// A bucket holds at most one point. A second one takes it away, the two wait in the batch, and
// their sum arrives at the bucket like any other point. So additions in a batch never depend on
// each other, and a crowded bucket is summed as a tree at no extra cost. Points are not copied.
#pragma once

#include <string.h>

#include "base/memory.h"
#include "ec/group.h"

// A finite point's address, plus the flags below. NULL for none.
typedef const char *point_ref;
enum {
    REF_NEGATED = 1,
    REF_OWNED = 2, // it lies in the pool, and has no other reference
};

static inline unsigned ref_flags(point_ref ref) {
    return (uintptr_t)ref & (REF_NEGATED | REF_OWNED);
}

static inline const char *ref_address(point_ref ref) {
    return ref - ref_flags(ref);
}

// Large enough to make the inversion negligible, and small enough for the second-level cache.
enum { BATCH_PAIRS = 2048 };

typedef struct {
    _Alignas(64) const group_math *group;
    point_ref *held; // by bucket
    point_pair *batch;
    size_t waiting;
    void *scratch;
    char *pool, *fresh; // slots from `fresh` on have not been used
    char **spare;
    size_t spare_count;
} buckets;

// Sets one up for each of `threads`, with room for `count` buckets. See memory_take.
buckets *buckets_lay_out(memory_block *memory, const group_math *group, size_t count,
                         size_t threads);

// Empties the first `count` buckets, and reuses the whole pool.
void buckets_reset(buckets *work, size_t count);

void buckets_flush(buckets *work);

static inline char *buckets_take_slot(buckets *work) {
    if (work->spare_count > 0)
        return work->spare[--work->spare_count];
    work->fresh += work->group->point_bytes;
    return work->fresh - work->group->point_bytes;
}

// Leaves the batch at most full.
static inline void buckets_offer(buckets *work, size_t bucket, point_ref point) {
    point_ref other = work->held[bucket];
    work->held[bucket] = other ? NULL : point;
    if (!other)
        return;
    unsigned left = ref_flags(other), right = ref_flags(point);
    const char *owned = ref_address(left & REF_OWNED ? other : point);
    char *sum = (left | right) & REF_OWNED ? (char *)owned : buckets_take_slot(work);
    __builtin_prefetch(other, 0, 2);
    // A field at a time: GCC would build a whole one on the stack, and stall on copying it.
    point_pair *pair = &work->batch[work->waiting++];
    pair->left = ref_address(other);
    pair->right = ref_address(point);
    pair->sum = sum;
    pair->subtracts = (left ^ right) & REF_NEGATED;
    pair->note.negated = left & REF_NEGATED;
    pair->note.spends_right = left & right & REF_OWNED;
    pair->note.bucket = (uint32_t)bucket;
}

// The point must stay as it is for as long as the sums are needed.
static inline void buckets_add(buckets *work, size_t bucket, point_ref point) {
    buckets_offer(work, bucket, point);
    while (work->waiting == BATCH_PAIRS)
        buckets_flush(work);
}

// For a point that will not stay.
static inline void buckets_add_copy(buckets *work, size_t bucket, const void *point) {
    char *slot = memcpy(buckets_take_slot(work), point, work->group->point_bytes);
    buckets_add(work, bucket, slot + REF_OWNED);
}

// After this, `held` has each bucket's sum.
void buckets_drain(buckets *work);

// Writes a drained bucket's sum as a point, which may be infinite and need not be aligned.
void buckets_read(const buckets *work, void *point, size_t bucket);
