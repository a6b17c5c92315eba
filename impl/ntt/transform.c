#include "ntt/transform.h"

#include "base/numbers.h"
#include "base/threads.h"

// Elements in a task. With fewer, starting a thread costs more than it saves.
enum { SHARE = 1 << 12 };

transformer transformer_of(const scalar_field *field, const ntt_kernels *kernels, unsigned log_n) {
    return (transformer){field, kernels, log_n, threads_available()};
}

typedef struct {
    products_function *products;
    scalar *out;
    const scalar *a, *b;
    size_t b_step;
} multiplication;

static void multiply_range(void *opaque, size_t first, size_t end) {
    const multiplication *job = opaque;
    job->products(job->out + first, job->a + first, job->b + first * job->b_step, job->b_step,
                  end - first, 1);
}

void transform_multiply(const transformer *work, scalar *out, const scalar *a, const scalar *b,
                        size_t b_step, size_t count) {
    threads_share(work->threads, multiply_range,
                  &(multiplication){work->kernels->products, out, a, b, b_step}, count,
                  (size_t)2 * SHARE);
}

void transform_fill_twiddles(const transformer *work, scalar *twiddles, size_t count,
                             bool inverted) {
    twiddles[0] = work->field->one;
    for (size_t known = 1; known < count; known *= 2) {
        scalar root = quotient_root(work->field, work->form, bit_length(known) + 1, inverted);
        transform_multiply(work, twiddles + known, twiddles, &root, 0, known);
    }
}

typedef struct {
    const ntt_kernels *kernels;
    ntt_pass pass;
} shared_pass;

static void pass_range(void *opaque, size_t first, size_t end) {
    const shared_pass *job = opaque;
    job->kernels->pass(&job->pass, first, end);
}

void transform(const transformer *work, scalar *values, const scalar *twiddles,
               transform_order order) {
    size_t passes = divide_up(work->log_n, PASS_STAGES_MAX);
    for (size_t turn = 0; turn < passes; turn++) {
        size_t level = order == TO_NATURAL ? turn : passes - 1 - turn;
        unsigned low = (unsigned)(level * work->log_n / passes);
        unsigned high = (unsigned)((level + 1) * work->log_n / passes);
        size_t first_block = order == TO_REVERSED_ON_COSET ? (size_t)1 << (work->log_n - high) : 0;
        shared_pass job = {work->kernels,
                           {values, twiddles, first_block, low, high - low, order == TO_NATURAL}};
        threads_share(work->threads, pass_range, &job, (size_t)1 << (work->log_n - (high - low)),
                      SHARE >> (high - low));
    }
}
