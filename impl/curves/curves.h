// Each curve's stages on the CPU.
#pragma once

#include "msm/msm.h"
#include "ntt/ntt.h"

BEGIN_C

typedef enum { CURVE_BLS12_381, CURVE_BN254, CURVE_COUNT } curve_id;
typedef enum { GROUP_G1, GROUP_G2, GROUP_COUNT } group_id;

// One curve's stages on one kind of processor.
typedef struct {
    const ntt_table *ntt;
    const msm_table *msm[GROUP_COUNT];
} stage_tables;

// Writes the affine sum of 2^(i shift) terms[i], for XYZZ terms: the serial end of an MSM.
typedef void horner_function(void *sum, const void *terms, size_t count, unsigned shift);

typedef struct {
    scalar_field scalars;
    stage_tables stages;
    horner_function *horner[GROUP_COUNT];
} cpu_curve;

extern const cpu_curve bls12_381_cpu, bn254_cpu;

static inline const cpu_curve *cpu_curve_of(curve_id curve) {
    return curve == CURVE_BLS12_381 ? &bls12_381_cpu : &bn254_cpu;
}

END_C
