// Each side goes to n times its coefficients in bit-reversed order, where the powers of the shift
// are just the table of twiddles, and back by the transposed butterflies. Nothing is permuted
// but h's coefficients, at the very end.
#include "base/memory.h"
#include "base/numbers.h"
#include "base/threads.h"
#include "field/scalar_math.h"
#include "ntt/transform.h"

enum { SHARE = 1 << 12 };

typedef struct {
    memory_block memory;
    transformer work;
    size_t size;
    scalar scale; // undoes what the transforms leave in each side: n, or a guest's -1
    guest_ntt guest;
    coefficient_factors factors;
    const matrices *rows;
    scalar *sides[SIDES], *twiddles, *inverse_twiddles;
    const row_values *given; // during `load`
    const scalar *witness;   // during `evaluate`
} quotient_plan;

static quotient_plan *lay_out(quotient_plan *plan) {
    for (row_side side = SIDE_A; side < SIDES; side++)
        plan->sides[side] = memory_take(&plan->memory, plan->size, sizeof(scalar));
    plan->twiddles = memory_take(&plan->memory, plan->size, sizeof(scalar));
    plan->inverse_twiddles = memory_take(&plan->memory, divide_up(plan->size, 2), sizeof(scalar));
    return memory_take_copy(&plan->memory, plan, sizeof *plan);
}

status cpu_quotient_open(void **opened, transformer work, const quotient_options *options,
                         reason *why) {
    if (ntt_validate(work.log_n, true, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    work.form = options ? options->form : QUOTIENT_VALUES;
    quotient_plan plan = {.work = work,
                          .factors = coefficient_factors_of(work.field, work.log_n),
                          .size = (size_t)1 << work.log_n,
                          .scale = ntt_scale(work.field, work.log_n),
                          .rows = options ? options->rows : NULL};
    if (options && options->guest.table) {
        plan.guest = options->guest;
        plan.scale = ntt_root(work.field, 1, false);
    }
    lay_out(&plan);
    if (memory_open(&plan.memory, "the quotient", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    *opened = lay_out(&plan);
    transform_fill_twiddles(&work, plan.twiddles, plan.size, plan.guest.table != NULL);
    transform_fill_twiddles(&work, plan.inverse_twiddles, divide_up(plan.size, 2), true);
    return STATUS_OK;
}

static void load_range(void *opaque, size_t first, size_t end) {
    const quotient_plan *plan = opaque;
    size_t given_end = max_size(first, min_size(end, plan->given->rows));
    for (row_side side = SIDE_A; side < SIDES; side++) {
        if (given_end > first)
            memcpy(plan->sides[side] + first, plan->given->sides[side] + first,
                   (given_end - first) * sizeof(scalar));
        memset(plan->sides[side] + given_end, 0, (end - given_end) * sizeof(scalar));
    }
}

status cpu_quotient_load(void *opaque, const row_values *values, readings *phases, reason *why) {
    quotient_plan *plan = opaque;
    (void)why;
    CHECK(values->rows + values->input_count <= plan->size);
    uint64_t mark = clock_wall_ns();
    plan->given = values;
    threads_share(plan->work.threads, load_range, plan, plan->size, (size_t)4 * SHARE);
    for (size_t i = 0; i < values->input_count; i++)
        plan->sides[SIDE_A][values->rows + i] = values->inputs[i];
    readings_lap(phases, "rows", &mark);
    return STATUS_OK;
}

// A plain value times a coefficient is plain, so such terms are summed apart from those of bits.
static scalar evaluate_row(const quotient_plan *plan, const matrix *side, size_t row) {
    const scalar_field *field = plan->work.field;
    scalar sum = {{0}}, plain = {{0}}, term;
    for (size_t i = side->starts[row]; i < side->starts[row + 1]; i++) {
        const scalar *value = &plan->witness[side->terms[i].wire];
        const scalar *coefficient = &plan->rows->coefficients[side->terms[i].coefficient];
        if (!scalar_is_bit(value)) {
            scalar_mul(field, &term, coefficient, value);
            scalar_add(field, &plain, &plain, &term);
        } else if (value->limbs[0]) {
            scalar_add(field, &sum, &sum, coefficient);
        }
    }
    if (!scalar_is_zero(&plain)) {
        scalar_from_plain(field, &term, &plain);
        scalar_add(field, &sum, &sum, &term);
    }
    return sum;
}

static void evaluate_range(void *opaque, size_t first, size_t end) {
    const quotient_plan *plan = opaque;
    for (size_t row = first; row < end; row++)
        for (row_side side = SIDE_A; side < SIDE_C; side++)
            plan->sides[side][row] = row < plan->rows->size.rows
                                         ? evaluate_row(plan, &plan->rows->of[side], row)
                                         : (scalar){{0}};
    plan->work.kernels->products(plan->sides[SIDE_C] + first, plan->sides[SIDE_A] + first,
                                 plan->sides[SIDE_B] + first, 1, end - first, 1);
}

status cpu_quotient_evaluate(void *opaque, const scalar *witness, readings *phases, reason *why) {
    quotient_plan *plan = opaque;
    (void)why;
    uint64_t mark = clock_wall_ns();
    plan->witness = witness;
    threads_share(plan->work.threads, evaluate_range, plan, plan->size, SHARE);
    readings_lap(phases, "rows", &mark);
    return STATUS_OK;
}

// A plain factor also takes h out of Montgomery form.
static void combine_range(void *opaque, size_t first, size_t end) {
    const quotient_plan *plan = opaque;
    products_function *products = plan->work.kernels->products;
    scalar *h = plan->sides[SIDE_A] + first, plain_scale;
    scalar_to_plain(plan->work.field, &plain_scale, &plan->scale);
    products(h, h, plan->sides[SIDE_B] + first, 1, end - first, 1);
    products(h, h, &plan->scale, 0, end - first, 1);
    for (size_t i = 0; i < end - first; i++)
        scalar_sub(plan->work.field, &h[i], &h[i], &plan->sides[SIDE_C][first + i]);
    products(h, h, &plain_scale, 0, end - first, 1);
}

// The range lies within one half.
static void subtract_range(void *opaque, size_t first, size_t end) {
    const quotient_plan *plan = opaque;
    products_function *products = plan->work.kernels->products;
    const size_t half = divide_up(plan->size, 2), count = end - first;
    scalar *h = plan->sides[SIDE_B] + first;
    products(h, h, plan->inverse_twiddles + first % half, 1, count, 1);
    products(h, h, &plan->factors.undo[first / half], 0, count, 1);
    for (size_t i = 0; i < count; i++)
        scalar_sub(plan->work.field, &h[i], &plan->sides[SIDE_C][first + i], &h[i]);
    products(h, h, &plan->factors.plain_scale, 0, count, 1);
}

// Each 64 turns take 8 runs of 8 neighbours, which come from 8 such runs too.
static void reverse_range(void *opaque, size_t first, size_t end) {
    const quotient_plan *plan = opaque;
    const unsigned log_n = plan->work.log_n;
    for (uint32_t turn = (uint32_t)first; turn < end; turn++) {
        const uint32_t i =
            log_n < 6 ? turn : (turn >> 3 & 7) << (log_n - 3) | turn >> 6 << 3 | (turn & 7);
        plan->sides[SIDE_A][i] = plan->sides[SIDE_B][index_reversed(i, log_n)];
    }
}

static void find_coefficients(quotient_plan *plan, readings *phases, uint64_t *mark) {
    const transformer *work = &plan->work;
    scalar *product = plan->sides[SIDE_B];
    transform_multiply(work, product, product, plan->sides[SIDE_A], 1, plan->size);
    readings_lap(phases, "combine", mark);
    transform(work, product, plan->inverse_twiddles, TO_REVERSED);
    readings_lap(phases, "inverse", mark);
    threads_share(work->threads, subtract_range, plan, plan->size,
                  min_size(SHARE, divide_up(plan->size, 2)));
    threads_share(work->threads, reverse_range, plan, plan->size, SHARE);
}

static void to_coset(const quotient_plan *plan, row_side side, readings *phases) {
    scalar *values = plan->sides[side];
    uint64_t mark = clock_wall_ns();
    transform(&plan->work, values, plan->inverse_twiddles, TO_REVERSED);
    readings_lap(phases, "inverse", &mark);
    if (plan->work.form == QUOTIENT_COEFFICIENTS && side == SIDE_C)
        return;
    transform_multiply(&plan->work, values, values, plan->twiddles, 1, plan->size);
    transform(&plan->work, values, plan->twiddles, TO_NATURAL);
    readings_lap(phases, "coset", &mark);
}

static status guest_to_coset(const quotient_plan *plan, row_side side, readings *phases,
                             reason *why) {
    scalar *values = plan->sides[side];
    status outcome = guest_ntt_run(&plan->guest, NTT_FORWARD, values, phases, why);
    if (outcome != STATUS_OK)
        return outcome;
    uint64_t mark = clock_wall_ns();
    transform_multiply(&plan->work, values, values, plan->twiddles, 1, plan->size);
    scalar_mul(plan->work.field, values, values, &plan->scale);
    readings_lap(phases, "coset", &mark);
    return guest_ntt_run(&plan->guest, NTT_INVERSE, values, phases, why);
}

status cpu_quotient_run(void *opaque, const scalar **h, readings *phases, reason *why) {
    quotient_plan *plan = opaque;
    status outcome = STATUS_OK;
    for (row_side side = SIDE_A; side < SIDES && outcome == STATUS_OK; side++)
        if (plan->guest.table)
            outcome = guest_to_coset(plan, side, phases, why);
        else
            to_coset(plan, side, phases);
    if (outcome != STATUS_OK)
        return outcome;
    uint64_t mark = clock_wall_ns();
    if (plan->work.form == QUOTIENT_COEFFICIENTS)
        find_coefficients(plan, phases, &mark);
    else
        threads_share(plan->work.threads, combine_range, plan, plan->size, SHARE);
    readings_lap(phases, "combine", &mark);
    *h = plan->sides[SIDE_A];
    return STATUS_OK;
}

status cpu_quotient_read(void *opaque, scalar *h, reason *why) {
    const quotient_plan *plan = opaque;
    (void)why;
    memcpy(h, plan->sides[SIDE_A], plan->size * sizeof *h);
    return STATUS_OK;
}

void cpu_quotient_close(void *plan) {
    memory_close(((quotient_plan *)plan)->memory);
}
