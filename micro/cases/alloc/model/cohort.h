// The blocks of one life, taken through its steps.
#pragma once

#include "cases/alloc/model/book.h"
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

// It uses plan->count slots.
cohort cohort_begin(const life *plan, uint32_t first_slot);
// Takes the steps up to the next change of thread, or only one if they are on the main thread.
// Gives false when the life is over, after which it can be lived again.
bool cohort_advance(cohort *group);
void cohort_finish(cohort *group);
