#include "ref/lc/fingerprint.h"

#include "base/numbers.h"
#include "base/threads.h"

uint64_t fingerprint_of_values(size_t first, const scalar *values, size_t count) {
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += fingerprint_part(first + i, &values[i]);
    return sum;
}

uint64_t fingerprint_of_density(const uint64_t *density, size_t variables) {
    uint64_t sum = 0;
    for (size_t word = 0; 64 * word < variables; word++)
        for (uint64_t bits = density[word]; bits != 0; bits &= bits - 1)
            sum += fingerprint_dense((variable)(64 * word) + (variable)__builtin_ctzll(bits));
    return sum;
}

void fingerprint_add(fingerprint *total, const fingerprint *part) {
    __atomic_fetch_add(&total->witness, part->witness, __ATOMIC_RELAXED);
    for (row_side side = SIDE_A; side < SIDES; side++) {
        __atomic_fetch_add(&total->matrices[side], part->matrices[side], __ATOMIC_RELAXED);
        __atomic_fetch_add(&total->values[side], part->values[side], __ATOMIC_RELAXED);
        if (side < SIDE_C)
            __atomic_fetch_add(&total->density[side], part->density[side], __ATOMIC_RELAXED);
    }
}

typedef struct {
    const synthesis *made;
    fingerprint total;
} summing;

static uint64_t sum_range(const scalar *values, size_t count, size_t first, size_t end) {
    return first < count
               ? fingerprint_of_values(first, values + first, min_size(end, count) - first)
               : 0;
}

static void sum_share(void *opaque, size_t first, size_t end) {
    summing *job = opaque;
    const synthesis *made = job->made;
    fingerprint part = {.witness = sum_range(made->assignment, made->variables, first, end)};
    for (row_side side = SIDE_A; side < SIDES; side++)
        part.values[side] = sum_range(made->sides[side], made->rows, first, end);
    fingerprint_add(&job->total, &part);
}

fingerprint fingerprint_of_synthesis(const synthesis *made) {
    enum { SHARE = 1 << 16 };
    summing job = {made};
    for (row_side side = SIDE_A; side < SIDE_C; side++)
        job.total.density[side] = fingerprint_of_density(made->density[side], made->variables);
    threads_share(threads_available(), sum_share, &job, max_size(made->rows, made->variables),
                  SHARE);
    return job.total;
}

status fingerprint_compare(const fingerprint *made, const fingerprint *expected, reason *why) {
    if (made->witness != expected->witness)
        return FAIL(why, STATUS_FAULT, "some variable has the wrong value");
    for (row_side side = SIDE_A; side < SIDES; side++)
        if (made->values[side] != expected->values[side])
            return FAIL(why, STATUS_FAULT, "some row has the wrong %c", "abc"[side]);
    for (row_side side = SIDE_A; side < SIDE_C; side++)
        if (made->density[side] != expected->density[side])
            return FAIL(why, STATUS_FAULT, "some variable has the wrong density in %c", "AB"[side]);
    return STATUS_OK;
}
