// The curves.
#pragma once

#include "groth16/stages.h"

BEGIN_C

extern const cpu_curve bls12_381_cpu, bn254_cpu;

// By curve_id.
extern const cpu_curve *const cpu_curves[CURVE_COUNT];

static inline const cpu_curve *cpu_curve_of(curve_id curve) {
    return cpu_curves[curve];
}

END_C
