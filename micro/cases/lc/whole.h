// Runs and judges a whole circuit, which `prepare` puts in the input beside the model's synthesis.
#pragma once

#include "cases/lc/containers.h"
#include "curves/curves.h"

#define THREADS_PARAM                                                                              \
    {                                                                                              \
        .name = "threads", .fallback = "1", .help = "threads, with a circuit each", .min = 1,      \
        .max = 64, .kind = ASSAY_CORES                                                             \
    }

synthesis model_synthesis(assay_job *job, const circuit *wanted);
// Frees `expected`.
void whole_input_create(assay_job *job, curve_id curve, const circuit *wanted, synthesis *expected);

// A case's callbacks. The unit is a row.
void *whole_setup(assay_job *job);
uint64_t whole_loop(assay_job *job, void *state, uint64_t iterations);
void whole_check(assay_job *job, void *state);
