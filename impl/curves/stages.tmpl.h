// Defines CURVE_cpu. Takes the definitions that arithmetic.tmpl.h does.

#include "curves/arithmetic.tmpl.h"
#include "curves/curves.h"

#define FIELD JOIN(CURVE, fr)
#define CONSTANTS JOIN(CURVE_CONSTANTS, FR)
#include "ntt/cpu.tmpl.h"

#define GROUP JOIN(CURVE, g1)
#define FIELD JOIN(CURVE, fp)
#define CONSTANTS JOIN(CURVE_CONSTANTS, FR)
#include "msm/cpu.tmpl.h"

#define GROUP JOIN(CURVE, g2)
#define FIELD JOIN(CURVE, fp2)
#define CONSTANTS JOIN(CURVE_CONSTANTS, FR)
#include "msm/cpu.tmpl.h"

const cpu_curve JOIN(CURVE, cpu) = {
    .scalars = {{JOIN(CURVE_CONSTANTS, FR_MODULUS)},
                {JOIN(CURVE_CONSTANTS, FR_ONE)},
                {JOIN(CURVE_CONSTANTS, FR_R_SQUARED)},
                JOIN(CURVE_CONSTANTS, FR_MINUS_INVERSE),
                JOIN(CURVE_CONSTANTS, FR_BITS)},
    .stages = {&JOIN(CURVE, fr_ntt), {&JOIN(CURVE, g1_msm), &JOIN(CURVE, g2_msm)}},
    .horner = {JOIN(CURVE, g1_msm_horner), JOIN(CURVE, g2_msm_horner)},
};
