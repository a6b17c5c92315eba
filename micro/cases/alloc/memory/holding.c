#include "cases/alloc/memory/holding.h"

#include "base/numbers.h"

enum { PAGE_BYTES = 4096, BLOCKS_MAX = 1 << 28 };

size_t holding_block_count(assay_job *job) {
    size_t count = divide_up((size_t)assay_number(job, "mib") << 20, driver_mean_size(job));
    if (count > BLOCKS_MAX)
        assay_refuse(job, "that is too many blocks: %zu, where the most is %d", count, BLOCKS_MAX);
    return count;
}

driver *holding_open(assay_job *job, driver_mode mode, size_t slot_count) {
    driver *at = driver_open(job, mode, slot_count);
    at->own = assay_memory(job, sizeof(holding));
    holding_of(at)->sizes = assay_memory(job, slot_count * sizeof(uint32_t));
    return at;
}

// Never 0, which is what a page reads as once the kernel has taken it.
static uint8_t page_mark(size_t slot, size_t offset) {
    return slot_tag((uint32_t)(slot + offset / PAGE_BYTES)) | 1;
}

// Marks go a page apart, from the last byte down, so they reach every page that the tag in the
// first byte does not.
void hold(driver *at, size_t slot, size_t size) {
    holding *held = holding_of(at);
    show_progress(at, held->calls++);
    fill(at, at->mode, (uint32_t)slot, size);
    if (at->mode == MODE_TIMED) {
        for (size_t offset = size - 1; offset > 0; offset = excess_over(offset, PAGE_BYTES))
            at->slots[slot][offset] = page_mark(slot, offset);
    }
    held->sizes[slot] = (uint32_t)size;
    held->live_bytes += size;
    held->peak_live_bytes = max_size(held->peak_live_bytes, held->live_bytes);
}

static void check_byte(const driver *at, size_t slot, size_t offset, uint8_t wanted) {
    if (at->slots[slot][offset] != wanted)
        assay_fail(at->job, "byte %zu of the live block p[%zu] at %p was overwritten", offset, slot,
                   (void *)at->slots[slot]);
}

static void check_block(const driver *at, size_t slot) {
    size_t size = holding_of(at)->sizes[slot];
    check_byte(at, slot, 0, slot_tag((uint32_t)slot));
    for (size_t offset = size - 1; offset > 0; offset = excess_over(offset, PAGE_BYTES))
        check_byte(at, slot, offset, page_mark(slot, offset));
}

void let_go(driver *at, size_t slot) {
    holding *held = holding_of(at);
    if (!at->slots[slot])
        return;
    // The ledger checks its own blocks.
    if (at->mode == MODE_TIMED)
        check_block(at, slot);
    show_progress(at, held->calls++);
    release(at, at->mode, (uint32_t)slot);
    held->live_bytes -= held->sizes[slot];
}

void hold_range(driver *at, size_t first, size_t end) {
    for (size_t slot = first; slot < end; slot++)
        hold(at, slot, random_size(at, rng_next(&at->generator)));
}

void let_go_range(driver *at, size_t first, size_t end) {
    for (size_t slot = first; slot < end; slot++)
        let_go(at, slot);
}

void holding_check(const driver *at) {
    driver_check(at);
    for (size_t slot = 0; slot < at->slot_count; slot++)
        if (at->slots[slot])
            check_block(at, slot);
}

void holding_report(assay_job *job, const driver *at) {
    assay_live_bytes(job, holding_of(at)->peak_live_bytes, holding_of(at)->live_bytes);
}
