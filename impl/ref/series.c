#include "ref/series.h"

#include <pthread.h>

#include "base/check.h"
#include "base/numbers.h"
#include "base/threads.h"

enum { SLICE_LOG = 12, SLICE = 1 << SLICE_LOG };

void ref_root(const ref_field *field, mpz_ptr root, unsigned log_n) {
    mpz_t five;
    mpz_init_set_ui(five, 5);
    mpz_sub_ui(root, field->modulus, 1);
    CHECK(mpz_divisible_2exp_p(root, log_n));
    mpz_fdiv_q_2exp(root, root, log_n);
    mpz_powm(root, five, root, field->modulus);
    mpz_clear(five);
}

// A vector that is summed in slices.
typedef struct {
    const ref_field *field;
    const scalar *values;
    mpz_ptr total;
    mpz_srcptr first, ratio, weight; // of fractions
    mpz_srcptr z;                    // of powers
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

// The slice's terms are summed as one fraction, so that it needs one inversion. The denominator
// gains the weight at each step, which leaves term j with weight^(j - end).
static void fractions_slice(void *context, size_t first, size_t end) {
    series *work = context;
    mpz_srcptr modulus = work->field->modulus;
    mpz_t point, numerator, denominator, factor, product, view;
    mpz_inits(point, numerator, factor, product, NULL);
    mpz_init_set_ui(denominator, 1);
    mpz_powm_ui(point, work->ratio, first, modulus);
    mpz_mul(point, point, work->first);
    for (size_t j = first; j < end; j++) {
        mpz_sub_ui(factor, point, 1);
        mpz_mul(product, numerator, factor);
        mpz_addmul(product, denominator, ref_scalar_view(view, &work->values[j]));
        mpz_mod(numerator, product, modulus);
        mpz_mul(product, denominator, factor);
        if (work->weight)
            mpz_mul(product, product, work->weight);
        mpz_mod(denominator, product, modulus);
        mpz_mul(product, point, work->ratio);
        mpz_mod(point, product, modulus);
    }
    CHECK(mpz_invert(denominator, denominator, modulus));
    if (work->weight) {
        mpz_powm_ui(factor, work->weight, end, modulus);
        mpz_mul(numerator, numerator, factor);
    }
    add_to_total(work, numerator, denominator);
    mpz_clears(point, numerator, denominator, factor, product, NULL);
}

void ref_fractions(const ref_field *field, mpz_ptr total, const scalar *values, size_t count,
                   mpz_srcptr first, mpz_srcptr ratio, mpz_srcptr weight) {
    sum_slices(&(series){field, values, total, first, ratio, weight}, fractions_slice, count);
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
    scalar powers[SLICE];
    unsigned slice_log = log_n < SLICE_LOG ? log_n : SLICE_LOG;
    mpz_t power, step;
    mpz_init_set_ui(power, 1);
    mpz_init(step);
    mpz_powm_ui(step, z, (size_t)1 << (log_n - slice_log), field->modulus);
    for (size_t i = 0; i < (size_t)1 << slice_log; i++) {
        ref_integer_store(&powers[reverse_bits(i, slice_log)], field->limbs, power);
        mpz_mul(power, power, step);
        mpz_mod(power, power, field->modulus);
    }
    mpz_clears(power, step, NULL);
    sum_slices(&(series){field, values, total, .z = z, .log_n = log_n, .slice_powers = powers},
               powers_slice, (size_t)1 << log_n);
}

// The Lagrange polynomial of x is (z^n - 1) / (n (z / x - 1)).
void ref_interpolate(const ref_field *field, mpz_ptr total, const scalar *values, size_t count,
                     size_t first, size_t step, unsigned log_n, mpz_srcptr z) {
    mpz_t start, ratio;
    mpz_inits(start, ratio, NULL);
    ref_root(field, ratio, log_n);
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
