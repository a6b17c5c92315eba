#include "ref/series.h"

#include <pthread.h>

#include "base/check.h"
#include "base/numbers.h"
#include "base/threads.h"

enum { SLICE_LOG = 12, SLICE = 1 << SLICE_LOG };

void ref_root_from(const ref_field *field, mpz_ptr root, unsigned base, unsigned log_n) {
    mpz_t generator;
    mpz_init_set_ui(generator, base);
    mpz_sub_ui(root, field->modulus, 1);
    CHECK(mpz_divisible_2exp_p(root, log_n));
    mpz_fdiv_q_2exp(root, root, log_n);
    mpz_powm(root, generator, root, field->modulus);
    mpz_clear(generator);
}

void ref_root(const ref_field *field, mpz_ptr root, unsigned log_n) {
    ref_root_from(field, root, 5, log_n);
}

// A vector that is summed in slices.
typedef struct {
    const ref_field *field;
    const scalar *values;
    mpz_ptr total;
    mpz_srcptr first, ratio, weight; // of fractions
    const scalar *weight_powers;
    mpz_srcptr z; // of powers
    unsigned log_n;
    const scalar *slice_powers;
    pthread_mutex_t lock;
} series;

static void add_to_total(series *work, mpz_srcptr a, mpz_srcptr b) {
    pthread_mutex_lock(&work->lock);
    mpz_addmul(work->total, a, b);
    pthread_mutex_unlock(&work->lock);
}

static void sum_slices(series *work, range_task *task, size_t count) {
    pthread_mutex_init(&work->lock, NULL);
    mpz_set_ui(work->total, 0);
    threads_share(threads_available(), task, work, count, SLICE);
    mpz_mod(work->total, work->total, work->field->modulus);
}

// Term j of a slice is v w^j / (x r^j - 1), which is v w^j / (r^j - 1 / x) over x. So a table of
// powers gives every denominator, and a zero costs nothing. The terms are summed as one fraction,
// which needs one inversion.
static void fractions_slice(void *context, size_t first, size_t end) {
    series *work = context;
    mpz_srcptr modulus = work->field->modulus;
    mpz_t over_x, numerator, denominator, below, weighted, product, value, power;
    mpz_inits(over_x, numerator, below, weighted, product, NULL);
    mpz_init_set_ui(denominator, 1);
    mpz_powm_ui(over_x, work->ratio, first, modulus);
    mpz_mul(over_x, over_x, work->first);
    CHECK(mpz_invert(over_x, over_x, modulus));
    for (size_t j = first; j < end; j++) {
        mpz_srcptr above = ref_scalar_view(value, &work->values[j]);
        if (mpz_sgn(above) == 0)
            continue;
        if (work->weight) {
            mpz_mul(weighted, above, ref_scalar_view(power, &work->weight_powers[j - first]));
            above = weighted;
        }
        mpz_sub(below, ref_scalar_view(power, &work->slice_powers[j - first]), over_x);
        mpz_mul(product, numerator, below);
        mpz_addmul(product, denominator, above);
        mpz_tdiv_r(numerator, product, modulus);
        mpz_mul(product, denominator, below);
        mpz_tdiv_r(denominator, product, modulus);
    }
    CHECK(mpz_invert(denominator, denominator, modulus));
    mpz_mul(numerator, numerator, over_x);
    if (work->weight) {
        mpz_powm_ui(weighted, work->weight, first, modulus);
        mpz_mul(numerator, numerator, weighted);
    }
    add_to_total(work, numerator, denominator);
    mpz_clears(over_x, numerator, denominator, below, weighted, product, NULL);
}

static void fill_powers(const ref_field *field, scalar *powers, size_t count, mpz_srcptr base) {
    mpz_t power;
    mpz_init_set_ui(power, 1);
    for (size_t i = 0; i < count; i++) {
        ref_integer_store(&powers[i], field->limbs, power);
        mpz_mul(power, power, base);
        mpz_mod(power, power, field->modulus);
    }
    mpz_clear(power);
}

void ref_fractions(const ref_field *field, mpz_ptr total, const scalar *values, size_t count,
                   mpz_srcptr first, mpz_srcptr ratio, mpz_srcptr weight) {
    scalar ratio_powers[SLICE], weight_powers[SLICE];
    fill_powers(field, ratio_powers, min_size(count, SLICE), ratio);
    if (weight)
        fill_powers(field, weight_powers, min_size(count, SLICE), weight);
    sum_slices(&(series){field, values, total, first, ratio, weight, weight_powers,
                         .slice_powers = ratio_powers},
               fractions_slice, count);
}

static size_t reverse_bits(size_t value, unsigned bits) {
    size_t reversed = 0;
    for (unsigned i = 0; i < bits; i++)
        reversed = reversed << 1 | (value >> i & 1);
    return reversed;
}

static void powers_slice(void *context, size_t first, size_t end) {
    series *work = context;
    mpz_t sum, shift, value, power;
    mpz_inits(sum, shift, NULL);
    for (size_t i = first; i < end; i++)
        mpz_addmul(sum, ref_scalar_view(value, &work->values[i]),
                   ref_scalar_view(power, &work->slice_powers[i - first]));
    mpz_powm_ui(shift, work->z, reverse_bits(first, work->log_n), work->field->modulus);
    add_to_total(work, sum, shift);
    mpz_clears(sum, shift, NULL);
}

void ref_reversed_powers(const ref_field *field, mpz_ptr total, const scalar *values,
                         unsigned log_n, mpz_srcptr z) {
    scalar in_order[SLICE], powers[SLICE];
    unsigned slice_log = log_n < SLICE_LOG ? log_n : SLICE_LOG;
    mpz_t step;
    mpz_init(step);
    mpz_powm_ui(step, z, (size_t)1 << (log_n - slice_log), field->modulus);
    fill_powers(field, in_order, (size_t)1 << slice_log, step);
    for (size_t i = 0; i < (size_t)1 << slice_log; i++)
        powers[reverse_bits(i, slice_log)] = in_order[i];
    mpz_clear(step);
    sum_slices(&(series){field, values, total, .z = z, .log_n = log_n, .slice_powers = powers},
               powers_slice, (size_t)1 << log_n);
}

// The Lagrange polynomial of x is (z^n - 1) / (n (z / x - 1)).
void ref_interpolate(const ref_field *field, mpz_ptr total, const scalar *values, size_t count,
                     size_t first, size_t step, unsigned base, unsigned log_n, mpz_srcptr z) {
    mpz_t start, ratio;
    mpz_inits(start, ratio, NULL);
    ref_root_from(field, ratio, base, log_n);
    mpz_invert(ratio, ratio, field->modulus);
    mpz_powm_ui(start, ratio, first, field->modulus);
    mpz_mul(start, start, z);
    mpz_powm_ui(ratio, ratio, step, field->modulus);
    ref_fractions(field, total, values, count, start, ratio, NULL);

    mpz_powm_ui(start, z, (size_t)1 << log_n, field->modulus);
    mpz_sub_ui(start, start, 1);
    mpz_set_ui(ratio, (size_t)1 << log_n);
    mpz_invert(ratio, ratio, field->modulus);
    mpz_mul(total, total, start);
    mpz_mul(total, total, ratio);
    mpz_mod(total, total, field->modulus);
    mpz_clears(start, ratio, NULL);
}

typedef struct {
    const ref_field *field;
    uint64_t *limbs;
    uint64_t seed;
} filling;

static void fill_slice(void *context, size_t first, size_t end) {
    const filling *work = context;
    rng generator = rng_stream(work->seed, first / SLICE + 1);
    for (size_t i = first; i < end; i++)
        ref_random_limbs(work->field, work->limbs + i * work->field->limbs, &generator);
}

void ref_fill_uniform(const ref_field *field, void *elements, size_t count, uint64_t seed) {
    threads_share(threads_available(), fill_slice, &(filling){field, elements, seed},
                  count * field->degree, SLICE);
}
