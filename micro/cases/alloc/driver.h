// What the `alloc` cases share. A workload is written once against `fill` and its kin, and
// compiled three times: to be timed, to be judged call by call, and with no allocator at all.
#pragma once

#include <stdlib.h>

#include "base/rng.h"
#include "cases/alloc/allocators.h"
#include "ref/alloc/ledger.h"

typedef enum { MODE_TIMED, MODE_JUDGED, MODE_EMPTY } driver_mode;

// One thread's view. Threads may share slots, if they take turns at each.
typedef struct {
    uint8_t **slots;
    uint32_t slot_count;
    uint32_t size_min, size_span;
    rng generator;
    assay_job *job;
    driver_mode mode;
    ledger *book;   // for MODE_JUDGED
    uint8_t *spare; // the one block of MODE_EMPTY, and of MODE_JUDGED once it has stopped judging
    void *own;      // the workload's
} driver;

#define SIZE_PARAMS(least, most)                                                                   \
    {.name = "min",                                                                                \
     .fallback = (least),                                                                          \
     .help = "the least size in bytes",                                                            \
     .min = 1,                                                                                     \
     .max = 1 << 30},                                                                              \
    {                                                                                              \
        .name = "max", .fallback = (most), .help = "the greatest", .min = 1, .max = 1 << 30        \
    }
#define SLOTS_PARAM(usual)                                                                         \
    {                                                                                              \
        .name = "slots", .fallback = (usual), .help = "blocks that can be live at once", .min = 1, \
        .max = 1 << 20                                                                             \
    }

// Which of the seed's streams the drivers that this thread opens will draw from; 0 unless chosen.
void driver_choose_stream(uint64_t stream);
// Reads SIZE_PARAMS if the case has them.
driver *driver_open(assay_job *job, driver_mode mode, size_t slot_count);
// Makes the call through the ledger, one thread at a time.
uint8_t *driver_judge(const driver *at, alloc_call call);
// From here on calls are not made, and only add to the digest.
void driver_stop_judging(driver *at);
// For a call that gave NULL: skips the variant if it has an excuse, and otherwise fails it.
__attribute__((noreturn, cold)) void driver_refused(assay_job *job, call_kind kind, size_t size,
                                                    size_t extra);
// For `prepare`: skips the case unless every worker can hold so many blocks, of that mean size.
// Only their first pages are counted, unless they are `written` in full. It also refuses a `min`
// above `max`, so that no clause runs first.
void driver_require_memory(assay_job *job, size_t blocks, size_t size, bool written);
// Of SIZE_PARAMS.
size_t driver_mean_size(assay_job *job);
// Whether every live block is aligned and still has its tag.
void driver_check(const driver *at);
// For MODE_JUDGED: checks and frees what is left, and gives the sequence's digest.
uint64_t driver_finish(const driver *at);

// From the high half of a random number. Slots come from the low half, so each sees every size.
static inline size_t random_size(const driver *at, uint64_t bits) {
    return at->size_min + rng_scale((uint32_t)(bits >> 32), at->size_span);
}

static inline uint32_t random_slot(const driver *at, uint64_t bits) {
    return rng_scale((uint32_t)bits, at->slot_count);
}

// Each block's first byte, so that the allocator's memory is really touched, as a user's would be.
static inline uint8_t slot_tag(uint32_t slot) {
    return (uint8_t)(slot * 167 + 13);
}

static ALWAYS_INLINE void *call_directly(alloc_call call, void *old) {
    if (call.kind == CALL_POSIX_MEMALIGN)
        return posix_memalign(&old, call.extra, call.size) == 0 ? old : NULL;
    return call.kind == CALL_MALLOC   ? malloc(call.size)
           : call.kind == CALL_CALLOC ? calloc(1, call.size)
                                      : realloc(old, call.size);
}

// A malloc, calloc, posix_memalign or realloc of at least one byte. A calloc has a count of 1.
static ALWAYS_INLINE void allocate(const driver *at, driver_mode mode, alloc_call call) {
    __asm__ volatile("" : "+r"(call.size)); // so that the empty loop still works it out
    uint8_t *block = mode == MODE_TIMED    ? call_directly(call, at->slots[call.slot])
                     : mode == MODE_JUDGED ? driver_judge(at, call)
                                           : at->spare;
    if (UNLIKELY(!block))
        driver_refused(at->job, call.kind, call.size, call.extra);
    if (mode != MODE_JUDGED)
        *(volatile uint8_t *)block = slot_tag(call.slot);
    at->slots[call.slot] = block;
}

// The slot is empty.
static ALWAYS_INLINE void fill(const driver *at, driver_mode mode, uint32_t slot, size_t size) {
    allocate(at, mode, (alloc_call){CALL_MALLOC, slot, size, 0});
}

static ALWAYS_INLINE void release(const driver *at, driver_mode mode, uint32_t slot) {
    if (mode == MODE_TIMED)
        free(at->slots[slot]);
    else if (mode == MODE_JUDGED)
        driver_judge(at, (alloc_call){CALL_FREE, slot, 0, 0});
    *(uint8_t *volatile *)&at->slots[slot] = NULL;
}

// For a loop that may be long in a slow allocator: shows now and then that it is not hung.
static ALWAYS_INLINE void show_progress(const driver *at, uint64_t count) {
    if (UNLIKELY(count % 256 == 0))
        assay_progress(at->job);
}

// Gives the number of calls.
static ALWAYS_INLINE uint64_t release_all(const driver *at, driver_mode mode) {
    uint64_t calls = 0;
    for (uint32_t slot = 0; slot < at->slot_count; slot++) {
        show_progress(at, slot);
        if (at->slots[slot]) {
            release(at, mode, slot);
            calls++;
        }
    }
    return calls;
}

// Every slot is empty.
static ALWAYS_INLINE void fill_all(const driver *at, driver_mode mode, rng *generator) {
    for (uint32_t slot = 0; slot < at->slot_count; slot++) {
        show_progress(at, slot);
        fill(at, mode, slot, random_size(at, rng_next(generator)));
    }
}

static ALWAYS_INLINE driver *driver_open_full(assay_job *job, driver_mode mode, size_t slot_count) {
    driver *at = driver_open(job, mode, slot_count);
    fill_all(at, mode, &at->generator);
    return at;
}

// Every slot is full.
static ALWAYS_INLINE uint64_t replace_at_random(driver *state, driver_mode mode,
                                                uint64_t iterations) {
    const driver at = *state;
    rng generator = at.generator;
    for (uint64_t i = 0; i < iterations; i++) {
        uint64_t bits = rng_next(&generator);
        release(&at, mode, random_slot(&at, bits));
        fill(&at, mode, random_slot(&at, bits), random_size(&at, bits));
    }
    state->generator = generator;
    return 2 * iterations;
}

// For a thread's entry point: calls the copy of `function` for the driver's mode.
#define IN_MODE(at, function, state, thread)                                                       \
    ((at)->mode == MODE_TIMED    ? function(state, MODE_TIMED, thread)                             \
     : (at)->mode == MODE_JUDGED ? function(state, MODE_JUDGED, thread)                            \
                                 : function(state, MODE_EMPTY, thread))
