#include "cases/alloc/driver.h"

#include <inttypes.h>
#include <pthread.h>

driver *driver_open(assay_job *job, driver_mode mode, size_t slot_count) {
    int64_t least = assay_number_or(job, "min", 1), most = assay_number_or(job, "max", least);
    if (least > most)
        assay_refuse(job, "min (%" PRId64 ") is above max (%" PRId64 ")", least, most);
    driver *at = assay_memory(job, sizeof *at);
    *at = (driver){.slots = assay_memory(job, slot_count * sizeof *at->slots),
                   .slot_count = (uint32_t)slot_count,
                   .size_min = (uint32_t)least,
                   .size_span = (uint32_t)(most - least + 1),
                   .generator = rng_stream(assay_seed(job), 0),
                   .job = job,
                   .mode = mode};
    if (mode == MODE_EMPTY)
        at->spare = assay_memory(job, 1);
    if (mode == MODE_JUDGED) {
        reason why;
        at->book = assay_memory(job, sizeof *at->book);
        require(job, ledger_open(at->book, running_allocator(), at->slot_count, &why), &why);
        at->book->dense_bytes = 4096;
        at->book->activity = assay_activity(job);
        assay_allow_seconds(job, 1e-4 * (double)slot_count);
    }
    return at;
}

uint8_t *driver_judge(const driver *at, alloc_call call) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&turn);
    reason why;
    require(at->job, ledger_call(at->book, call, &why), &why);
    uint8_t *block = at->book->blocks[call.slot].start;
    pthread_mutex_unlock(&turn);
    return block;
}

void driver_check(const driver *at) {
    for (uint32_t slot = 0; slot < at->slot_count; slot++) {
        const uint8_t *block = at->slots[slot];
        if (block && at->size_min >= 16 && (uintptr_t)block % 16 != 0)
            assay_fail(at->job, "p[%" PRIu32 "] is %p, which is not aligned to 16", slot,
                       (const void *)block);
        if (block && *block != slot_tag(slot))
            assay_fail(at->job, "the live block p[%" PRIu32 "] at %p was overwritten", slot,
                       (const void *)block);
    }
}

void driver_finish(const driver *at) {
    release_all(at, MODE_JUDGED);
    assay_digest(at->job, at->book->digest);
}
