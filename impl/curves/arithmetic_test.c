#include "base/testing.h"
#include "ref/curve.h"

#define CURVE bls12_381
#define CURVE_CONSTANTS BLS12_381
#include "curves/arithmetic.tmpl.h"
#undef CURVE
#undef CURVE_CONSTANTS
#define CURVE bn254
#define CURVE_CONSTANTS BN254
#include "curves/arithmetic.tmpl.h"

enum { FIELD_ROUNDS = 2500 };

static void draw_edges(const ref_field *field, void *limbs, ref_element *value, rng *generator) {
    for (size_t i = 0; i < field->degree; i++)
        ref_edge_limbs(field, (uint64_t *)limbs + i * field->limbs, generator);
    ref_element_load(field, value, limbs);
}

static void assert_element(const ref_field *field, const void *got, const ref_element *expected,
                           const char *operation, int round) {
    uint64_t limbs[12];
    ref_element_store(field, limbs, expected);
    if (memcmp(got, limbs, ref_element_bytes(field)) != 0)
        cr_assert_fail("%s is wrong in round %d of seed 1", operation, round);
}

static void store_multiple(const ref_group *group, void *bytes, long multiple) {
    mpz_t reduced;
    mpz_init_set_si(reduced, multiple);
    ref_multiple_store(group, bytes, reduced);
    mpz_clear(reduced);
}

#define FIELD bls12_381_fr
#define ORACLE (&ref_curve_of(CURVE_BLS12_381)->scalars)
#include "curves/field_test.tmpl.h"

#define FIELD bls12_381_fp
#define ORACLE (&ref_curve_of(CURVE_BLS12_381)->groups[GROUP_G1].field)
#include "curves/field_test.tmpl.h"

#define FIELD bls12_381_fp2
#define ORACLE (&ref_curve_of(CURVE_BLS12_381)->groups[GROUP_G2].field)
#include "curves/field_test.tmpl.h"

#define GROUP bls12_381_g1
#define ORACLE (&ref_curve_of(CURVE_BLS12_381)->groups[GROUP_G1])
#include "curves/group_test.tmpl.h"

#define GROUP bls12_381_g2
#define ORACLE (&ref_curve_of(CURVE_BLS12_381)->groups[GROUP_G2])
#include "curves/group_test.tmpl.h"

Test(arithmetic, bls12_381_fields_agree_with_gmp_on_edge_values) {
    for (isa_in_use = ISA_PORTABLE; isa_in_use <= ISA_ADX && isa_in_use <= isa_best();
         isa_in_use++) {
        bls12_381_fr_agrees();
        bls12_381_fp_agrees();
        bls12_381_fp2_agrees();
    }
}

Test(arithmetic, bls12_381_groups_agree_with_gmp_on_special_points) {
    bls12_381_g1_agrees();
    bls12_381_g2_agrees();
}

#define FIELD bn254_fr
#define ORACLE (&ref_curve_of(CURVE_BN254)->scalars)
#include "curves/field_test.tmpl.h"

#define FIELD bn254_fp
#define ORACLE (&ref_curve_of(CURVE_BN254)->groups[GROUP_G1].field)
#include "curves/field_test.tmpl.h"

#define FIELD bn254_fp2
#define ORACLE (&ref_curve_of(CURVE_BN254)->groups[GROUP_G2].field)
#include "curves/field_test.tmpl.h"

#define GROUP bn254_g1
#define ORACLE (&ref_curve_of(CURVE_BN254)->groups[GROUP_G1])
#include "curves/group_test.tmpl.h"

#define GROUP bn254_g2
#define ORACLE (&ref_curve_of(CURVE_BN254)->groups[GROUP_G2])
#include "curves/group_test.tmpl.h"

Test(arithmetic, bn254_fields_agree_with_gmp_on_edge_values) {
    for (isa_in_use = ISA_PORTABLE; isa_in_use <= ISA_ADX && isa_in_use <= isa_best();
         isa_in_use++) {
        bn254_fr_agrees();
        bn254_fp_agrees();
        bn254_fp2_agrees();
    }
}

Test(arithmetic, bn254_groups_agree_with_gmp_on_special_points) {
    bn254_g1_agrees();
    bn254_g2_agrees();
}
