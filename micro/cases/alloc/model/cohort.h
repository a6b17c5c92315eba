// The blocks of one life, taken through its steps. One ledger judges every call of the process.
#pragma once

#include "cases/alloc/model/life.h"

typedef struct {
    life plan;
    uint32_t first_slot;
    unsigned step; // the next one; 0 before the birth
    unsigned lives_lived;
    rng generator;
    size_t survivors_bytes; // of the blocks that will never be freed
    char story[ASSAY_ACTIVITY_SIZE];
} cohort;

extern ledger book;

// Once in a process. Blocks carry a pattern for `dense_bytes` from each end, and in samples
// between.
void book_open(uint32_t slots, size_t dense_bytes);
void book_call(alloc_call call, uint32_t slot);
void book_check_all(void);
// Every value that the allocator under trial can be given.
life_range trial_range(void);

// It uses plan->count slots.
cohort cohort_begin(const life *plan, uint32_t first_slot);
// Takes the steps up to the next change of thread, or only one if they are on the main thread.
// Gives false when the life is over, after which it can be lived again.
bool cohort_advance(cohort *group);
void cohort_finish(cohort *group);
