#include "ref/ntt.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "base/threads.h"

enum { SLICE_LOG = 12, SLICE = 1 << SLICE_LOG };

// A vector that is worked on in slices, each adding to its thread's total.
typedef struct {
    const ref_field *field;
    const scalar *input;
    scalar *output;
    unsigned log_n, slice_log;
    uint64_t seed;
    mpz_t z, root;
    scalar *weights; // of a slice's elements
    atomic_size_t unreduced_at;
    mpz_t totals[THREADS_MAX];
} sliced;

static void run_slices(sliced *work, thread_task *task, scalar *total) {
    size_t threads = threads_available();
    for (size_t i = 0; i < threads; i++)
        mpz_init(work->totals[i]);
    threads_run(threads, task, work, (size_t)1 << (work->log_n - work->slice_log));
    for (size_t i = 1; i < threads; i++)
        mpz_add(work->totals[0], work->totals[0], work->totals[i]);
    mpz_mod(work->totals[0], work->totals[0], work->field->modulus);
    ref_integer_store(total, work->field->limbs, work->totals[0]);
    for (size_t i = 0; i < threads; i++)
        mpz_clear(work->totals[i]);
}

static sliced sliced_over(const ref_field *field, const scalar *input, unsigned log_n) {
    return (sliced){.field = field,
                    .input = input,
                    .log_n = log_n,
                    .slice_log = log_n < SLICE_LOG ? log_n : SLICE_LOG};
}

void ref_ntt_root(const ref_field *field, mpz_ptr root, unsigned log_n) {
    mpz_t five;
    mpz_init_set_ui(five, 5);
    mpz_sub_ui(root, field->modulus, 1);
    CHECK(mpz_divisible_2exp_p(root, log_n));
    mpz_fdiv_q_2exp(root, root, log_n);
    mpz_powm(root, five, root, field->modulus);
    mpz_clear(five);
}

static void make_slice(void *context, size_t slice, size_t thread) {
    const sliced *work = context;
    (void)thread;
    rng generator = rng_stream(work->seed, slice + 1);
    for (size_t i = slice << work->slice_log; i < (slice + 1) << work->slice_log; i++)
        ref_random_limbs(work->field, work->output[i].limbs, &generator);
}

void ref_ntt_make(const ref_field *field, scalar *coefficients, unsigned log_n, uint64_t seed) {
    sliced work = sliced_over(field, NULL, log_n);
    work.output = coefficients;
    work.seed = seed;
    threads_run(threads_available(), make_slice, &work, (size_t)1 << (log_n - work.slice_log));
}

// The slice's terms are summed as one fraction, so that it needs one inversion.
static void expect_slice(void *context, size_t slice, size_t thread) {
    sliced *work = context;
    mpz_srcptr modulus = work->field->modulus;
    mpz_t point, numerator, denominator, factor, product, view;
    mpz_inits(point, numerator, factor, product, NULL);
    mpz_init_set_ui(denominator, 1);
    mpz_powm_ui(point, work->root, slice << work->slice_log, modulus);
    mpz_mul(point, point, work->z);
    for (size_t j = slice << work->slice_log; j < (slice + 1) << work->slice_log; j++) {
        mpz_sub_ui(factor, point, 1);
        mpz_mul(product, numerator, factor);
        mpz_addmul(product, denominator, ref_scalar_view(view, &work->input[j]));
        mpz_mod(numerator, product, modulus);
        mpz_mul(product, denominator, factor);
        mpz_mod(denominator, product, modulus);
        mpz_mul(product, point, work->root);
        mpz_mod(point, product, modulus);
    }
    CHECK(mpz_invert(denominator, denominator, modulus));
    mpz_powm_ui(factor, work->z, (size_t)1 << work->log_n, modulus);
    mpz_sub_ui(factor, factor, 1);
    mpz_mul(numerator, numerator, factor);
    mpz_addmul(work->totals[thread], numerator, denominator);
    mpz_clears(point, numerator, denominator, factor, product, NULL);
}

ref_ntt_claim ref_ntt_expect(const ref_field *field, const scalar *coefficients, unsigned log_n,
                             uint64_t seed) {
    ref_ntt_claim claim = {.log_n = log_n};
    rng generator = rng_stream(seed, 0);
    ref_random_limbs(field, claim.z.limbs, &generator);
    sliced work = sliced_over(field, coefficients, log_n);
    ref_scalar_view(work.z, &claim.z);
    mpz_init(work.root);
    ref_ntt_root(field, work.root, log_n);
    run_slices(&work, expect_slice, &claim.sum);
    mpz_clear(work.root);
    return claim;
}

static size_t reverse_bits(size_t value, unsigned bits) {
    size_t reversed = 0;
    for (unsigned i = 0; i < bits; i++)
        reversed = reversed << 1 | (value >> i & 1);
    return reversed;
}

static void weigh_slice(void *context, size_t slice, size_t thread) {
    sliced *work = context;
    mpz_t sum, shift, value, weight;
    mpz_inits(sum, shift, NULL);
    size_t first = slice << work->slice_log;
    for (size_t i = 0; i < (size_t)1 << work->slice_log; i++) {
        if (mpz_cmp(ref_scalar_view(value, &work->input[first + i]), work->field->modulus) >= 0)
            work->unreduced_at = first + i;
        mpz_addmul(sum, value, ref_scalar_view(weight, &work->weights[i]));
    }
    mpz_powm_ui(shift, work->z, reverse_bits(first, work->log_n), work->field->modulus);
    mpz_addmul(work->totals[thread], sum, shift);
    mpz_clears(sum, shift, NULL);
}

status ref_ntt_check(const ref_field *field, scalar *sum, const ref_ntt_claim *claim,
                     const scalar *values, reason *why) {
    scalar weights[SLICE];
    sliced work = sliced_over(field, values, claim->log_n);
    work.weights = weights;
    work.unreduced_at = SIZE_MAX;
    ref_scalar_view(work.z, &claim->z);
    mpz_t weight, step;
    mpz_init_set_ui(weight, 1);
    mpz_init(step);
    mpz_powm_ui(step, work.z, (size_t)1 << (work.log_n - work.slice_log), field->modulus);
    for (size_t i = 0; i < (size_t)1 << work.slice_log; i++) {
        ref_integer_store(&weights[reverse_bits(i, work.slice_log)], field->limbs, weight);
        mpz_mul(weight, weight, step);
        mpz_mod(weight, weight, field->modulus);
    }
    mpz_clears(weight, step, NULL);

    run_slices(&work, weigh_slice, sum);
    size_t unreduced_at = work.unreduced_at;
    if (unreduced_at != SIZE_MAX)
        return FAIL(why, STATUS_FAULT, "output %zu of 2^%u is not below the modulus", unreduced_at,
                    claim->log_n);
    if (memcmp(sum, &claim->sum, sizeof *sum) != 0)
        return FAIL(why, STATUS_FAULT, "the 2^%u outputs are not the polynomial's values",
                    claim->log_n);
    return STATUS_OK;
}

static status check_edge_size(const ref_field *field, const ntt_table *table, scalar *vector,
                              unsigned log_n, uint64_t seed, reason *why) {
    rng generator = rng_stream(seed, log_n + 1);
    for (size_t i = 0; i < (size_t)1 << log_n; i++)
        ref_edge_limbs(field, vector[i].limbs, &generator);
    ref_ntt_claim claim = ref_ntt_expect(field, vector, log_n, seed);
    void *plan;
    status outcome = table->open(&plan, log_n, why);
    if (outcome != STATUS_OK)
        return outcome;
    outcome = table->load(plan, vector, why);
    if (outcome == STATUS_OK)
        outcome = table->forward(plan, &(readings){0}, why);
    memset(vector, 0xff, sizeof *vector << log_n);
    if (outcome == STATUS_OK)
        outcome = table->read(plan, vector, why);
    table->close(plan);
    scalar sum;
    return outcome == STATUS_OK ? ref_ntt_check(field, &sum, &claim, vector, why) : outcome;
}

status ref_ntt_check_edges(const ref_field *field, const ntt_table *table, unsigned log_max,
                           uint64_t seed, reason *why) {
    scalar *vector = malloc(sizeof *vector << log_max);
    if (!vector)
        return FAIL(why, STATUS_NO_MEMORY, "no memory for the NTT's edge cases");
    status outcome = STATUS_OK;
    for (unsigned log_n = 0; log_n <= log_max && outcome == STATUS_OK; log_n++)
        outcome = check_edge_size(field, table, vector, log_n, seed, why);
    free(vector);
    return outcome;
}
