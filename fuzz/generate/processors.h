// The prover's stages as an input chooses them: on the CPU with each set of instructions, or the
// CUDA kernels' steps on the emulator. ASSAY_FUZZ_CUDA puts a real GPU in the place of them all.
#pragma once

#include "engine/target.h"
#include "ref/curve.h"

typedef struct {
    choices input;
    curve_id curve;
    const ref_curve *oracle;
    const stage_tables *stages;
    bool emulated;
    reason why;
} subject;

// Chooses the curve and then the processor. `theirs` is NULL, or a user's stages by curve_id.
void choose_processor(subject *on, const stage_tables *theirs);

// Unless the bytes are equal, it is a fault.
void expect_bytes(subject *on, const void *got, const void *expected, size_t bytes);

// `multiple` times the generator. Sums of such points keep meeting and cancelling.
enum { MULTIPLE_MAX = 63 };
const any_point *small_point(curve_id curve, group_id group, long multiple);

// An MSM's tables, affine rounds and split. The window is the caller's to choose.
msm_options choose_msm_options(choices *input, group_id group, int window);
