#include "msm/multiples.h"

#include <stdlib.h>

#include "base/testing.h"
#include "ref/curve.h"

// More than one task's worth, written one byte off alignment. The oracle is slow, so it samples.
Test(multiples, agree_with_gmp) {
    enum { COUNT = 4200, STRIDE = 131 };
    const ref_group *group = &ref_curve_of(CURVE_BN254)->groups[GROUP_G1];
    size_t bytes = ref_point_bytes(group);
    scalar *factors = malloc(COUNT * sizeof *factors);
    char *points = malloc(COUNT * bytes + 1);
    rng generator = rng_stream(1, 0);
    for (size_t i = 0; i < COUNT; i++)
        ref_edge_limbs(group->scalars, factors[i].limbs, &generator);
    reason why;
    ASSERT_OK(multiples_write(&bn254_cpu.groups[GROUP_G1], points + 1,
                              &(factor_list){factors, NULL, COUNT}, &why));
    ref_element factor;
    ref_element_init(&factor);
    for (size_t i = (COUNT - 1) % STRIDE; i < COUNT; i += STRIDE) {
        any_point expected;
        ref_element_load(group->scalars, &factor, &factors[i]);
        ref_multiple_store(group, &expected, factor.c[0]);
        cr_assert_arr_eq(points + 1 + i * bytes, &expected, bytes, "multiple %zu of seed 1", i);
    }
    ref_element_clear(&factor);
    free(points);
    free(factors);
}
