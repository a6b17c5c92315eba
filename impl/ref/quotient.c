#include "ref/quotient.h"

#include <stdlib.h>

#include "base/threads.h"

enum { SHARE = 1 << 12 };

void ref_side_at(const ref_field *field, mpz_ptr value, const row_values *values, row_side side,
                 unsigned log_n, mpz_srcptr z) {
    mpz_t of_inputs;
    mpz_init(of_inputs);
    ref_interpolate(field, value, values->sides[side], values->rows, 0, 1, log_n, z);
    if (side == SIDE_A)
        ref_interpolate(field, of_inputs, values->inputs, values->input_count, values->rows, 1,
                        log_n, z);
    mpz_add(value, value, of_inputs);
    mpz_mul(value, value, field->r_inverse);
    mpz_mod(value, value, field->modulus);
    mpz_clear(of_inputs);
}

typedef struct {
    const ref_field *field;
    scalar *c;
    const scalar *a, *b;
} completion;

static void complete_range(void *context, size_t first, size_t end) {
    const completion *work = context;
    mpz_t product, a, b;
    mpz_init(product);
    for (size_t i = first; i < end; i++) {
        mpz_mul(product, ref_scalar_view(a, &work->a[i]), ref_scalar_view(b, &work->b[i]));
        mpz_mul(product, product, work->field->r_inverse);
        mpz_mod(product, product, work->field->modulus);
        ref_integer_store(&work->c[i], work->field->limbs, product);
    }
    mpz_clear(product);
}

void ref_complete_rows(const ref_field *field, scalar *c, const scalar *a, const scalar *b,
                       size_t count) {
    threads_share(threads_available(), complete_range, &(completion){field, c, a, b}, count, SHARE);
}

ref_quotient_claim ref_quotient_expect(const ref_field *field, const row_values *values,
                                       unsigned log_n, uint64_t seed) {
    ref_quotient_claim claim = {log_n};
    rng generator = rng_stream(seed, 0);
    ref_random_limbs(field, claim.z.limbs, &generator);
    mpz_t total, side, z;
    mpz_inits(total, side, NULL);
    ref_side_at(field, total, values, SIDE_A, log_n, ref_scalar_view(z, &claim.z));
    ref_side_at(field, side, values, SIDE_B, log_n, z);
    mpz_mul(total, total, side);
    ref_side_at(field, side, values, SIDE_C, log_n, z);
    mpz_sub(total, total, side);
    mpz_mod(total, total, field->modulus);
    ref_integer_store(&claim.value, field->limbs, total);
    mpz_clears(total, side, NULL);
    return claim;
}

status ref_quotient_check(const ref_field *field, const ref_quotient_claim *claim, const scalar *h,
                          reason *why) {
    size_t count = (size_t)1 << claim->log_n, unreduced = ref_first_unreduced(field, h, count);
    if (unreduced < count)
        return FAIL(why, STATUS_FAULT, "h[%zu] of 2^%u is not below the modulus", unreduced,
                    claim->log_n);
    mpz_t total, view;
    mpz_init(total);
    ref_interpolate(field, total, h, count, 1, 2, claim->log_n + 1,
                    ref_scalar_view(view, &claim->z));
    bool right = mpz_cmp(total, ref_scalar_view(view, &claim->value)) == 0;
    mpz_clear(total);
    return right ? STATUS_OK
                 : FAIL(why, STATUS_FAULT, "the 2^%u values of h are not those of a b - c",
                        claim->log_n);
}

status ref_quotient_check_plan(const ref_field *field, const quotient_table *table, void *plan,
                               scalar *h, const row_values *values, unsigned log_n, uint64_t seed,
                               reason *why) {
    ref_quotient_claim claim = ref_quotient_expect(field, values, log_n, seed);
    const scalar *resident;
    status outcome = table->load(plan, values, &(readings){0}, why);
    if (outcome == STATUS_OK)
        outcome = table->run(plan, &resident, &(readings){0}, why);
    if (outcome == STATUS_OK)
        outcome = table->read(plan, h, why);
    return outcome == STATUS_OK ? ref_quotient_check(field, &claim, h, why) : outcome;
}

// `room` has four vectors. One plan serves several inputs, so leftovers from a run would show.
static status check_edge_size(const ref_field *field, const quotient_table *table, void *plan,
                              scalar *room, unsigned log_n, rng *generator, reason *why) {
    uint32_t size = 1U << log_n, rows = rng_below(generator, size + 1);
    scalar *a = room, *b = a + size, *c = b + size, *h = c + size;
    for (scalar *value = a; value < c; value++)
        ref_edge_limbs(field, value->limbs, generator);
    ref_complete_rows(field, c, a, b, rows);
    row_values values = {{a, b, c}, rows, b + rows, rng_below(generator, size - rows + 1)};
    return ref_quotient_check_plan(field, table, plan, h, &values, log_n, rng_next(generator), why);
}

status ref_quotient_check_edges(const ref_field *field, const quotient_table *table,
                                unsigned log_max, uint64_t seed, reason *why) {
    scalar *room = malloc(4 * sizeof *room << log_max);
    if (!room)
        return FAIL(why, STATUS_NO_MEMORY, "no memory for the quotient's edge cases");
    rng generator = rng_stream(seed, 0);
    status outcome = STATUS_OK;
    for (unsigned log_n = 0; log_n <= log_max && outcome == STATUS_OK; log_n++) {
        void *plan;
        outcome = table->open(&plan, log_n, NULL, why);
        if (outcome != STATUS_OK)
            break;
        for (int turn = 0; turn < 2 && outcome == STATUS_OK; turn++)
            outcome = check_edge_size(field, table, plan, room, log_n, &generator, why);
        table->close(plan);
    }
    free(room);
    return outcome;
}
