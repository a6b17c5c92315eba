// Runs and judges a whole circuit, which `prepare` puts in the input beside the model's synthesis.
#pragma once

#include "cases/lc/containers.h"
#include "curves/curves.h"

#define THREADS_PARAM                                                                              \
    {                                                                                              \
        .name = "threads", .fallback = "1", .help = "threads, with a circuit each", .min = 1,      \
        .max = 64, .kind = ASSAY_CORES                                                             \
    }

// Of a circuit, or a little more.
typedef struct {
    size_t rows, variables, terms;
} circuit_size;

// First skips the case unless the model and every worker will fit in memory.
synthesis model_synthesis(assay_job *job, const circuit *wanted, circuit_size size);
// Frees `expected`.
void whole_input_create(assay_job *job, curve_id curve, const circuit *wanted, synthesis *expected);

// A case's callbacks. The unit is a row.
void *whole_setup(assay_job *job);
uint64_t whole_loop(assay_job *job, void *state, uint64_t iterations);
void whole_check(assay_job *job, void *state);
