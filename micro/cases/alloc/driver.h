// What the `alloc` cases share. A workload is written once against `fill` and its kin, and
// compiled three times: to be timed, to be judged call by call, and with no allocator at all.
#pragma once

#include <stdlib.h>

#include "base/rng.h"
#include "cases/alloc/allocators.h"
#include "ref/ledger.h"

typedef enum { MODE_TIMED, MODE_JUDGED, MODE_EMPTY } driver_mode;

// One thread's view. Threads may share slots, if they take turns at each.
typedef struct {
    uint8_t **slots;
    uint32_t slot_count;
    uint32_t size_min, size_span;
    rng generator;
    assay_job *job;
    ledger *book;   // for MODE_JUDGED
    uint8_t *spare; // the one block of MODE_EMPTY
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

// Reads SIZE_PARAMS if the case has them.
driver *driver_open(assay_job *job, driver_mode mode, size_t slot_count);
// Makes the call through the ledger, one thread at a time.
uint8_t *driver_judge(const driver *at, alloc_call call);
// Whether every live block is aligned and still has its tag.
void driver_check(const driver *at);
// For MODE_JUDGED: checks and frees what is left, and gives the sequence's digest.
void driver_finish(const driver *at);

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

static ALWAYS_INLINE void keep_block(const driver *at, driver_mode mode, uint32_t slot,
                                     uint8_t *block) {
    if (mode != MODE_JUDGED)
        *(volatile uint8_t *)block = slot_tag(slot);
    at->slots[slot] = block;
}

// The slot is empty, and `size` is not 0.
static ALWAYS_INLINE void fill(const driver *at, driver_mode mode, uint32_t slot, size_t size) {
    __asm__ volatile("" : "+r"(size)); // so that the empty loop still works it out
    keep_block(at, mode, slot,
               mode == MODE_TIMED    ? malloc(size)
               : mode == MODE_JUDGED ? driver_judge(at, (alloc_call){CALL_MALLOC, slot, size, 0})
                                     : at->spare);
}

static ALWAYS_INLINE void resize(const driver *at, driver_mode mode, uint32_t slot, size_t size) {
    __asm__ volatile("" : "+r"(size));
    keep_block(at, mode, slot,
               mode == MODE_TIMED    ? realloc(at->slots[slot], size)
               : mode == MODE_JUDGED ? driver_judge(at, (alloc_call){CALL_REALLOC, slot, size, 0})
                                     : at->spare);
}

static ALWAYS_INLINE void release(const driver *at, driver_mode mode, uint32_t slot) {
    if (mode == MODE_TIMED)
        free(at->slots[slot]);
    else if (mode == MODE_JUDGED)
        driver_judge(at, (alloc_call){CALL_FREE, slot, 0, 0});
    *(uint8_t *volatile *)&at->slots[slot] = NULL;
}
