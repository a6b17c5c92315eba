// A container, as lc/container.h describes one, with nothing clever in it: an array of terms with
// plain coefficients, which is sorted and merged whenever its order matters.
#include <stdlib.h>

#include "lc/container.h"
#include "ref/lc/lc.h"

#define LC_BY_VALUE 0
#define LC_TEMPORARIES 0
#define LC_HINTED 0

typedef scalar coefficient;

typedef struct {
    variable which;
    coefficient amount;
} model_term;

typedef struct {
    model_term *terms;
    size_t count, capacity;
} lc;

typedef struct {
    mpz_t modulus, r_inverse, result, total;
} backend;

static void backend_open(builder *work, backend *state) {
    mpz_t view;
    ref_scalar_view(state->modulus, &work->field.modulus);
    // GMP aborts if it cannot grow a number, so these have their room before the outputs take it.
    enum { BITS = 1024 };
    mpz_init(state->r_inverse);
    mpz_init2(state->result, BITS);
    mpz_init2(state->total, BITS);
    mpz_invert(state->r_inverse, ref_scalar_view(view, &work->field.one), state->modulus);
    work->backend = state;
}

static void backend_close(builder *work) {
    backend *state = work->backend;
    mpz_clears(state->r_inverse, state->result, state->total, NULL);
}

static scalar reduced(backend *state, mpz_ptr value) {
    scalar out;
    mpz_mod(value, value, state->modulus);
    ref_integer_store(&out, COUNT_OF(out.limbs), value);
    return out;
}

static scalar apply(const builder *work, void operation(mpz_ptr, mpz_srcptr, mpz_srcptr),
                    const scalar *a, const scalar *b) {
    backend *state = work->backend;
    mpz_t left, right;
    operation(state->result, ref_scalar_view(left, a), ref_scalar_view(right, b));
    return reduced(state, state->result);
}

static coefficient coefficient_one(const builder *work) {
    (void)work;
    return (scalar){{1}};
}

static coefficient coefficient_of(const builder *work, const scalar *value) {
    backend *state = work->backend;
    mpz_t view;
    mpz_mul(state->result, ref_scalar_view(view, value), state->r_inverse);
    return reduced(state, state->result);
}

// On bare limbs, since a script doubles hundreds of times for each of its other operations.
static void coefficient_double(const builder *work, coefficient *value) {
    const mp_size_t count = COUNT_OF(value->limbs);
    const mp_limb_t *modulus = work->field.modulus.limbs;
    if (mpn_lshift(value->limbs, value->limbs, count, 1) ||
        mpn_cmp(value->limbs, modulus, count) >= 0)
        mpn_sub_n(value->limbs, value->limbs, modulus, count);
}

static void coefficient_negate(const builder *work, coefficient *value) {
    *value = apply(work, mpz_sub, &(scalar){{0}}, value);
}

static void lc_init(builder *work, lc *sum) {
    (void)work;
    *sum = (lc){0};
}

static void lc_drop(builder *work, lc *sum) {
    (void)work;
    free(sum->terms);
}

static void lc_add_term(builder *work, lc *sum, variable which, const coefficient *amount) {
    if (sum->count == sum->capacity) {
        size_t capacity = 2 * sum->capacity + 8;
        model_term *larger = reallocarray(sum->terms, capacity, sizeof *larger);
        work->failed |= !larger;
        if (!larger)
            return;
        *sum = (lc){larger, sum->count, capacity};
    }
    sum->terms[sum->count++] = (model_term){which, *amount};
}

static int by_variable(const void *left, const void *right) {
    variable a = ((const model_term *)left)->which, b = ((const model_term *)right)->which;
    return (a > b) - (a < b);
}

static void merge(const builder *work, lc *sum) {
    if (sum->count == 0)
        return;
    qsort(sum->terms, sum->count, sizeof *sum->terms, by_variable);
    model_term *last = sum->terms;
    for (const model_term *next = sum->terms + 1; next < sum->terms + sum->count; next++) {
        if (next->which == last->which)
            last->amount = apply(work, mpz_add, &last->amount, &next->amount);
        else
            *++last = *next;
    }
    sum->count = (size_t)(last - sum->terms) + 1;
}

static void lc_add_scaled(builder *work, lc *sum, const lc *other, const coefficient *factor) {
    for (size_t i = 0, count = other->count; i < count; i++) {
        coefficient amount = apply(work, mpz_mul, &other->terms[i].amount, factor);
        lc_add_term(work, sum, other->terms[i].which, &amount);
    }
    merge(work, sum);
}

static void lc_add(builder *work, lc *sum, const lc *other, lc_sign sign) {
    coefficient factor = coefficient_one(work);
    if (sign == MINUS)
        coefficient_negate(work, &factor);
    lc_add_scaled(work, sum, other, &factor);
}

static void lc_clone(builder *work, lc *copy, const lc *sum) {
    lc_init(work, copy);
    lc_add(work, copy, sum, PLUS);
}

static variable new_scalar(builder *work, const scalar *value) {
    return builder_add_variable(work, value);
}

static variable new_bit(builder *work, bool value) {
    return new_scalar(work, &work->bits[value]);
}

// Plain coefficients times Montgomery values sum to a Montgomery value.
static void enforce(builder *work, lc *a, lc *b, lc *c) {
    backend *state = work->backend;
    lc *sides[SIDES] = {a, b, c};
    if (!builder_reserve_row(work))
        return;
    for (row_side side = SIDE_A; side < SIDES; side++) {
        merge(work, sides[side]);
        mpz_set_ui(state->total, 0);
        for (size_t i = 0; i < sides[side]->count; i++) {
            const model_term *next = &sides[side]->terms[i];
            mpz_t amount, value;
            mpz_addmul(state->total, ref_scalar_view(amount, &next->amount),
                       ref_scalar_view(value, &work->out.assignment[next->which]));
            bool counted = side == SIDE_B || (side == SIDE_A && next->which >= work->out.inputs);
            if (counted && mpz_size(amount) != 0)
                density_set(work->out.density[side], next->which);
        }
        work->out.sides[side][work->out.rows] = reduced(state, state->total);
    }
    work->out.rows++;
}

#define LC_TABLE ref_lc_model
#include "circuit/gadgets.tmpl.h"
