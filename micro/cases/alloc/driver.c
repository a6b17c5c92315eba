#include "cases/alloc/driver.h"

#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#include "base/numbers.h"
#include "base/pages.h"
#include "cases/memory_limits.h"

static _Thread_local uint64_t chosen_stream;

void driver_choose_stream(uint64_t stream) {
    chosen_stream = stream;
}

driver *driver_open(assay_job *job, driver_mode mode, size_t slot_count) {
    int64_t least = assay_number_or(job, "min", 1), most = assay_number_or(job, "max", least);
    driver *at = assay_memory(job, sizeof *at);
    *at = (driver){.slots = assay_memory(job, slot_count * sizeof *at->slots),
                   .slot_count = (uint32_t)slot_count,
                   .size_min = (uint32_t)least,
                   .size_span = (uint32_t)(most - least + 1),
                   .generator = rng_stream(assay_seed(job), chosen_stream),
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
    }
    return at;
}

void driver_refused(assay_job *job, call_kind kind, size_t size, size_t extra) {
    char what[CALL_TEXT_SIZE];
    snprintf(what, sizeof what, "a request for %zu bytes gave NULL", size);
    skip_if_memory_is_limited(job, size, what);
    if (alloc_call_is_refusable((alloc_call){kind, 0, size, extra}, size))
        assay_skip(job, "%s, as it may for so large a size or alignment", what);
    assay_fail(job, "%s, with no limit on memory", what);
}

size_t driver_mean_size(assay_job *job) {
    return (size_t)(assay_number(job, "min") + assay_number(job, "max")) / 2;
}

void driver_require_memory(assay_job *job, size_t blocks, size_t size, bool written) {
    int64_t least = assay_number_or(job, "min", 1), most = assay_number_or(job, "max", least);
    if (least > most)
        assay_refuse(job, "min (%" PRId64 ") is above max (%" PRId64 ")", least, most);
    // One byte can make a whole huge page resident. Size classes and headers add about a quarter.
    size_t held = max_size(written ? size : min_size(size, HUGE_PAGE_BYTES), 32) * 5 / 4;
    require_memory(job, blocks * (sizeof(ledger_block) + sizeof(range_node)),
                   blocks * (held + sizeof(void *)));
}

uint8_t *driver_judge(const driver *at, alloc_call call) {
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&turn);
    uint8_t *block = at->spare;
    if (block) {
        at->book->digest += alloc_call_digest(call);
    } else {
        reason why;
        status outcome = ledger_call(at->book, call, &why);
        if (outcome != STATUS_OK && at->book->refused)
            skip_if_memory_is_limited(at->job, at->book->refused, why.text);
        require(at->job, outcome, &why);
        block = at->book->refused ? NULL : at->book->blocks[call.slot].start;
    }
    assay_progress(at->job);
    pthread_mutex_unlock(&turn);
    return block;
}

void driver_stop_judging(driver *at) {
    uint64_t digest = at->book->digest, judged = at->book->calls;
    for (uint32_t slot = 0; slot < at->slot_count; slot++)
        if (at->slots[slot])
            driver_judge(at, (alloc_call){CALL_FREE, slot, 0, 0});
    at->book->digest = digest;
    at->spare = assay_memory(at->job, 1);
    char warning[CALL_TEXT_SIZE];
    snprintf(warning, sizeof warning,
             "its calls are slow, so only the case's first %" PRIu64 " were judged one by one",
             judged);
    assay_warn(at->job, warning);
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

uint64_t driver_finish(const driver *at) {
    release_all(at, MODE_JUDGED);
    return at->book->digest;
}
