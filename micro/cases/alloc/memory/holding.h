// The blocks of a case that is about memory. Every page of each is written, and is checked before
// the block is freed. Threads take turns at a driver, so what is live is the same in every run.
#pragma once

#include "cases/alloc/driver.h"

#define MIB_PARAM(usual)                                                                           \
    {                                                                                              \
        .name = "mib", .fallback = (usual), .help = "how many MiB are live at once", .min = 1,     \
        .max = 1 << 16                                                                             \
    }

// The driver's `own`.
typedef struct {
    uint32_t *sizes; // of the slots' blocks
    size_t live_bytes, peak_live_bytes;
    uint64_t calls;
    struct crew *threads; // if the case has any
} holding;

static inline holding *holding_of(const driver *at) {
    return at->own;
}

// How many blocks of SIZE_PARAMS come to MIB_PARAM.
size_t holding_block_count(assay_job *job);

driver *holding_open(assay_job *job, driver_mode mode, size_t slot_count);
// The slot is empty.
void hold(driver *at, size_t slot, size_t size);
// The slot may be empty.
void let_go(driver *at, size_t slot);
// The same for the slots from `first` up to `end`, with sizes at random.
void hold_range(driver *at, size_t first, size_t end);
void let_go_range(driver *at, size_t first, size_t end);

void holding_check(const driver *at);
void holding_report(assay_job *job, const driver *at);
