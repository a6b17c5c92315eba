#include "ref/rates.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/threads.h"
#include "ref/msm.h"
#include "ref/series.h"

enum { SHARE = 256, EDGE_CHAINS = 256 };

const ref_field *ref_field_of(curve_id curve, field_id field) {
    const ref_curve *whole = ref_curve_of(curve);
    return field == FIELD_FR ? &whole->scalars
                             : &whole->groups[field == FIELD_FP ? GROUP_G1 : GROUP_G2].field;
}

typedef struct {
    const ref_field *field;
    const ref_group *group;
    char *expected;
    const char *inputs;
    size_t count;
    ref_point addends; // their sum
} chains;

static void multiply_range(void *context, size_t first, size_t end) {
    const chains *work = context;
    size_t bytes = ref_element_bytes(work->field);
    ref_element value, factor;
    mpz_t times;
    ref_element_init(&value);
    ref_element_init(&factor);
    mpz_init_set_ui(times, CHAIN_PRODUCTS);
    for (size_t i = first; i < end; i++) {
        ref_element_load(work->field, &value, work->inputs + i * bytes);
        ref_element_load(work->field, &factor, work->inputs + (work->count + i) * bytes);
        ref_pow(work->field, &factor, &factor, times);
        ref_mul(work->field, &value, &value, &factor);
        ref_element_store(work->field, work->expected + i * bytes, &value);
    }
    mpz_clear(times);
    ref_element_clear(&factor);
    ref_element_clear(&value);
}

void ref_products_expect(const ref_field *field, void *expected, const void *inputs, size_t count) {
    threads_share(threads_available(), multiply_range,
                  &(chains){field, NULL, expected, inputs, count}, count, SHARE);
}

void ref_products_make(const ref_field *field, void *expected, void *inputs, size_t count,
                       uint64_t seed) {
    ref_fill_uniform(field, inputs, 2 * count, seed);
    rng generator = rng_stream(seed, 0);
    for (size_t half = 0; half < 2; half++)
        for (size_t i = 0; i < min_size(count, EDGE_CHAINS) * field->degree; i++)
            ref_edge_limbs(field,
                           (uint64_t *)inputs + (half * count * field->degree + i) * field->limbs,
                           &generator);
    ref_products_expect(field, expected, inputs, count);
}

static void add_range(void *context, size_t first, size_t end) {
    const chains *work = context;
    size_t bytes = ref_point_bytes(work->group);
    ref_point sum;
    ref_point_init(&sum);
    for (size_t i = first; i < end; i++) {
        ref_point_load(work->group, &sum, work->inputs + i * bytes);
        ref_point_add(work->group, &sum, &sum, &work->addends);
        ref_point_store(work->group, work->expected + i * bytes, &sum);
    }
    ref_point_clear(&sum);
}

void ref_additions_make(const ref_group *group, void *expected, void *inputs, size_t count,
                        uint64_t seed) {
    size_t bytes = ref_point_bytes(group);
    scalar *unused = calloc(count + CHAIN_ADDITIONS, sizeof *unused);
    CHECK(unused);
    ref_msm_make(group, &(ref_msm_claim){0}, inputs, unused, count + CHAIN_ADDITIONS, SCALARS_EQUAL,
                 seed);
    free(unused);

    chains work = {NULL, group, expected, inputs, count};
    ref_point addend;
    ref_point_init(&addend);
    ref_point_init(&work.addends);
    for (size_t i = CHAIN_ADDITIONS; i-- > 0;) {
        ref_point_load(group, &addend, work.inputs + (count + i) * bytes);
        ref_point_add(group, &work.addends, &work.addends, &addend);
    }
    for (size_t i = 0; i < min_size(count, 3); i++) {
        if (i == 2)
            ref_point_set(&addend, &work.addends);
        if (i > 0)
            ref_point_negate(group, &addend);
        ref_point_store(group, (char *)inputs + i * bytes, &addend);
    }
    threads_share(threads_available(), add_range, &work, count, SHARE);
    ref_point_clear(&work.addends);
    ref_point_clear(&addend);
}
