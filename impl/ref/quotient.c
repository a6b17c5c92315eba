#include "ref/quotient.h"

#include <stdlib.h>

#include "base/threads.h"

enum { SHARE = 1 << 12 };

static unsigned root_base(quotient_form form) {
    return form == QUOTIENT_VALUES ? 5 : 7;
}

void ref_side_at(const ref_field *field, mpz_ptr value, const row_values *values, row_side side,
                 quotient_form form, unsigned log_n, mpz_srcptr z) {
    mpz_t of_inputs;
    mpz_init(of_inputs);
    ref_interpolate(field, value, values->sides[side], values->rows, 0, 1, root_base(form), log_n,
                    z);
    if (side == SIDE_A)
        ref_interpolate(field, of_inputs, values->inputs, values->input_count, values->rows, 1,
                        root_base(form), log_n, z);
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

static ref_quotient_claim claim_of(const ref_field *field, const row_values *values,
                                   quotient_form form, unsigned log_n, uint64_t seed) {
    ref_quotient_claim claim = {log_n, .form = form};
    rng generator = rng_stream(seed, 0);
    ref_random_limbs(field, claim.z.limbs, &generator);
    mpz_t total, side, z;
    mpz_inits(total, side, NULL);
    ref_side_at(field, total, values, SIDE_A, form, log_n, ref_scalar_view(z, &claim.z));
    ref_side_at(field, side, values, SIDE_B, form, log_n, z);
    mpz_mul(total, total, side);
    ref_side_at(field, side, values, SIDE_C, form, log_n, z);
    mpz_sub(total, total, side);
    mpz_mod(total, total, field->modulus);
    ref_integer_store(&claim.value, field->limbs, total);
    mpz_clears(total, side, NULL);
    return claim;
}

ref_quotient_claim ref_quotient_expect(const ref_field *field, const row_values *values,
                                       unsigned log_n, uint64_t seed) {
    return claim_of(field, values, QUOTIENT_VALUES, log_n, seed);
}

// (z^count - 1) times the polynomial with these coefficients.
static void multiple_at(const ref_field *field, mpz_ptr total, const scalar *coefficients,
                        size_t count, mpz_srcptr z) {
    mpz_t vanishing, view;
    mpz_init(vanishing);
    mpz_set_ui(total, 0);
    for (size_t i = count; i-- > 0;) {
        mpz_mul(total, total, z);
        mpz_add(total, total, ref_scalar_view(view, &coefficients[i]));
        mpz_mod(total, total, field->modulus);
    }
    mpz_powm_ui(vanishing, z, count, field->modulus);
    mpz_sub_ui(vanishing, vanishing, 1);
    mpz_mul(total, total, vanishing);
    mpz_mod(total, total, field->modulus);
    mpz_clear(vanishing);
}

status ref_quotient_check(const ref_field *field, const ref_quotient_claim *claim, const scalar *h,
                          reason *why) {
    size_t count = (size_t)1 << claim->log_n, unreduced = ref_first_unreduced(field, h, count);
    if (unreduced < count)
        return FAIL(why, STATUS_FAULT, "h[%zu] of 2^%u is not below the modulus", unreduced,
                    claim->log_n);
    mpz_t total, view;
    mpz_init(total);
    if (claim->form == QUOTIENT_COEFFICIENTS)
        multiple_at(field, total, h, count, ref_scalar_view(view, &claim->z));
    else
        ref_interpolate(field, total, h, count, 1, 2, root_base(claim->form), claim->log_n + 1,
                        ref_scalar_view(view, &claim->z));
    bool right = mpz_cmp(total, ref_scalar_view(view, &claim->value)) == 0;
    mpz_clear(total);
    return right ? STATUS_OK
                 : FAIL(why, STATUS_FAULT, "the 2^%u %s of h are not those of a b - c",
                        claim->log_n, claim->form == QUOTIENT_VALUES ? "values" : "coefficients");
}

status ref_quotient_check_plan(const ref_field *field, const quotient_table *table, void *plan,
                               scalar *h, const row_values *values, quotient_form form,
                               unsigned log_n, uint64_t seed, reason *why) {
    ref_quotient_claim claim = claim_of(field, values, form, log_n, seed);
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
                              scalar *room, quotient_form form, unsigned log_n, rng *generator,
                              reason *why) {
    uint32_t size = 1U << log_n, rows = rng_below(generator, size + 1);
    scalar *a = room, *b = a + size, *c = b + size, *h = c + size;
    for (scalar *value = a; value < c; value++)
        ref_edge_limbs(field, value->limbs, generator);
    ref_complete_rows(field, c, a, b, rows);
    row_values values = {{a, b, c}, rows, b + rows, rng_below(generator, size - rows + 1)};
    return ref_quotient_check_plan(field, table, plan, h, &values, form, log_n, rng_next(generator),
                                   why);
}

status ref_quotient_check_edges(const ref_field *field, const quotient_table *table,
                                unsigned log_max, uint64_t seed, reason *why) {
    scalar *room = malloc(4 * sizeof *room << log_max);
    if (!room)
        return FAIL(why, STATUS_NO_MEMORY, "no memory for the quotient's edge cases");
    rng generator = rng_stream(seed, 0);
    status outcome = STATUS_OK;
    for (unsigned i = 0; i < QUOTIENT_FORMS * (log_max + 1) && outcome == STATUS_OK; i++) {
        const quotient_options options = {.form = (quotient_form)(i / (log_max + 1))};
        const unsigned log_n = i % (log_max + 1);
        void *plan;
        outcome = table->open(&plan, log_n, &options, why);
        if (outcome != STATUS_OK)
            break;
        for (int turn = 0; turn < 2 && outcome == STATUS_OK; turn++)
            outcome =
                check_edge_size(field, table, plan, room, options.form, log_n, &generator, why);
        table->close(plan);
    }
    free(room);
    return outcome;
}
