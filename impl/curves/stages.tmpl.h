// Defines CURVE_cpu. Takes the definitions that arithmetic.tmpl.h does, CURVE_ID and SNARKJS_NAME.

#include "curves/arithmetic.tmpl.h"
#include "curves/curves.h"
#include "ec/pairing.tmpl.h"
#include "msm/cpu.h"

#define THE_CURVE JOIN(CURVE, cpu)
#define OF_CURVE(name) JOIN(CURVE, name)
#define CONSTANT(name) JOIN(CURVE_CONSTANTS, name)

#define FIELD OF_CURVE(fr)
#include "field/one_lane.tmpl.h"

#define FIELD OF_CURVE(fp)
#include "field/one_lane.tmpl.h"

#define LANES 1
#define WIDE CURVE
#define KERNELS OF_CURVE(one_lane)
#include "curves/kernels.tmpl.h"

static const curve_kernels *kernels(void) {
    return isa_in_use == ISA_IFMA   ? &OF_CURVE(ifma)
           : isa_in_use == ISA_AVX2 ? &OF_CURVE(avx2)
                                    : &KERNELS;
}

#define NAME OF_CURVE(g1)
#define OVER OF_CURVE(fp)
#define ID GROUP_G1
#define GENERATOR CONSTANT(G1)
#include "curves/group_stages.tmpl.h"

#define NAME OF_CURVE(g2)
#define OVER OF_CURVE(fp2)
#define ID GROUP_G2
#define GENERATOR CONSTANT(G2)
#include "curves/group_stages.tmpl.h"

static transformer transformer_at(unsigned log_n) {
    return transformer_of(&THE_CURVE.scalars, &kernels()->scalars, log_n);
}

static status ntt_open(void **plan, unsigned log_n, ntt_kind kind, reason *why) {
    return cpu_ntt_open(plan, transformer_at(log_n), kind, why);
}

static status quotient_open(void **plan, unsigned log_n, const quotient_options *options,
                            reason *why) {
    return cpu_quotient_open(plan, transformer_at(log_n), options, why);
}

static status witness_open(void **plan, size_t count, void *room, reason *why) {
    (void)room;
    return cpu_witness_open(plan, transformer_at(0), count, why);
}

static status products_open(void **plan, const void *inputs, size_t count, bool affine,
                            reason *why) {
    (void)affine;
    return cpu_products_open(plan, kernels()->scalars.products, sizeof(scalar), inputs, count, why);
}

static void base_products(void *out, const void *a, const void *b, size_t b_step, size_t count,
                          size_t times) {
    kernels()->products[GROUP_G1](out, a, b, b_step, count, times);
}

static const base_field base = {CONSTANT(FP_LIMBS), OF_CURVE(fp_modulus).limbs,
                                OF_CURVE(fp_r_squared).limbs, base_products};

#define GROUP_MATH(group)                                                                          \
    {                                                                                              \
        sizeof(JOIN(group, affine)), &JOIN(group, generator), &THE_CURVE.scalars, &base,           \
            JOIN(group, add_pairs), JOIN(group, negate), JOIN(group, accumulate),                  \
            JOIN(group, horner), JOIN(group, combine), JOIN(group, is_on_curve)                    \
    }
#define RATE_TABLE(open) (&(const rate_table){open, cpu_rate_run, cpu_rate_read, cpu_rate_close})

const cpu_curve THE_CURVE = {
    .id = CURVE_ID,
    .name = CONSTANT(NAME),
    .snarkjs_name = SNARKJS_NAME,
    .scalars = {{CONSTANT(FR_MODULUS)},
                {CONSTANT(FR_ONE)},
                {CONSTANT(FR_R_SQUARED)},
                CONSTANT(FR_MINUS_INVERSE),
                CONSTANT(FR_BITS)},
    .base_modulus = OF_CURVE(fp_modulus).limbs,
    .groups = {GROUP_MATH(OF_CURVE(g1)), GROUP_MATH(OF_CURVE(g2))},
    .pairing = OF_CURVE(pairing),
    .stages =
        {
            .ntt = &(const ntt_table){ntt_open, cpu_ntt_load, cpu_ntt_run, cpu_ntt_read,
                                      cpu_ntt_close},
            .msm = {&OF_CURVE(g1_msm), &OF_CURVE(g2_msm)},
            .quotient =
                &(const quotient_table){quotient_open, cpu_quotient_load, cpu_quotient_evaluate,
                                        cpu_quotient_run, cpu_quotient_read, cpu_quotient_close},
            .witness = &(const witness_table){witness_open, cpu_witness_load, cpu_witness_close},
            .products = {RATE_TABLE(products_open), RATE_TABLE(OF_CURVE(g1_products_open)),
                         RATE_TABLE(OF_CURVE(g2_products_open))},
            .additions = {RATE_TABLE(OF_CURVE(g1_additions_open)),
                          RATE_TABLE(OF_CURVE(g2_additions_open))},
        },
};
