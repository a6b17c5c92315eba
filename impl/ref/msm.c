#include "ref/msm.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/threads.h"

// Point (row, column) is rows[row] + columns[column], so a whole row shares one inversion.
typedef struct {
    ref_point point;
    mpz_t multiple;
} known_point;

// A claim, as multiples of the generator.
typedef struct {
    mpz_t sum, ones;
    size_t wide;
} tally;

static void tally_init(tally *total) {
    mpz_inits(total->sum, total->ones, NULL);
    total->wide = 0;
}

static void tally_add(tally *total, mpz_srcptr multiple, const scalar *value) {
    mpz_t view;
    mpz_addmul(total->sum, multiple, ref_scalar_view(view, value));
    if (mpz_cmp_ui(view, 1) == 0)
        mpz_add(total->ones, total->ones, multiple);
    total->wide += mpz_cmp_ui(view, 1) > 0 && mpz_sgn(multiple) != 0;
}

// Clears `part`.
static void tally_merge(tally *total, tally *part) {
    mpz_add(total->sum, total->sum, part->sum);
    mpz_add(total->ones, total->ones, part->ones);
    total->wide += part->wide;
    mpz_clears(part->sum, part->ones, NULL);
}

// Clears `total`.
static ref_msm_claim tally_claim(const ref_group *group, tally *total) {
    ref_msm_claim claim = {.wide = total->wide};
    ref_multiple_store(group, &claim.sum, total->sum);
    ref_multiple_store(group, &claim.ones, total->ones);
    mpz_clears(total->sum, total->ones, NULL);
    return claim;
}

typedef struct {
    const ref_group *group;
    char *points;
    scalar *scalars;
    size_t count, width;
    scalar_mix mix;
    uint64_t seed;
    known_point *rows, *columns;
    tally totals[THREADS_MAX];
} grid;

// Each entry is twice the one before plus the first: cheap, and as good as random.
static known_point *known_points_make(const ref_group *group, size_t count, rng *generator) {
    known_point *list = calloc(count, sizeof *list);
    CHECK(list);
    scalar first;
    mpz_t view;
    ref_random_limbs(group->scalars, first.limbs, generator);
    for (size_t i = 0; i < count; i++) {
        ref_point_init(&list[i].point);
        mpz_init_set(list[i].multiple, ref_scalar_view(view, &first));
        if (i == 0) {
            ref_point_of(group, &list[0].point, view);
            continue;
        }
        ref_point_add(group, &list[i].point, &list[i - 1].point, &list[i - 1].point);
        ref_point_add(group, &list[i].point, &list[i].point, &list[0].point);
        mpz_addmul_ui(list[i].multiple, list[i - 1].multiple, 2);
        mpz_mod(list[i].multiple, list[i].multiple, group->scalars->modulus);
    }
    return list;
}

static void known_points_free(known_point *list, size_t count) {
    for (size_t i = 0; i < count; i++) {
        ref_point_clear(&list[i].point);
        mpz_clear(list[i].multiple);
    }
    free(list);
}

static void make_row_points(const grid *input, size_t row, size_t length) {
    const ref_group *group = input->group;
    const ref_field *field = &group->field;
    const ref_point *left = &input->rows[row].point;
    ref_element *before = calloc(length, sizeof *before); // the product of the earlier runs
    CHECK(before);
    ref_element product, difference;
    ref_point sum;
    ref_element_init(&product);
    ref_element_init(&difference);
    ref_point_init(&sum);

    mpz_set_ui(product.c[0], 1);
    for (size_t i = 0; i < length; i++) {
        ref_element_init(&before[i]);
        ref_element_set(&before[i], &product);
        ref_sub(field, &difference, &input->columns[i].point.x, &left->x);
        ref_mul(field, &product, &product, &difference);
    }
    CHECK(!ref_element_is_zero(&product));
    ref_invert(field, &product, &product);
    for (size_t i = length; i-- > 0;) {
        const ref_point *right = &input->columns[i].point;
        ref_element *slope = &before[i];
        ref_mul(field, slope, &before[i], &product);
        ref_sub(field, &difference, &right->x, &left->x);
        ref_mul(field, &product, &product, &difference);
        ref_sub(field, &difference, &right->y, &left->y);
        ref_mul(field, slope, slope, &difference);
        ref_point_add_along(group, &sum, left, right, slope);
        ref_point_store(group, input->points + (row * input->width + i) * ref_point_bytes(group),
                        &sum);
        ref_element_clear(&before[i]);
    }

    ref_point_clear(&sum);
    ref_element_clear(&difference);
    ref_element_clear(&product);
    free(before);
}

static void make_row(void *context, size_t row, size_t thread) {
    grid *input = context;
    size_t length = min_size(input->width, input->count - row * input->width);
    make_row_points(input, row, length);

    mpz_t multiple;
    tally total;
    mpz_init(multiple);
    tally_init(&total);
    rng generator = rng_stream(input->seed, row + 2);
    for (size_t i = 0; i < length; i++) {
        scalar *value = &input->scalars[row * input->width + i];
        if (input->mix == SCALARS_EQUAL)
            generator = rng_stream(input->seed, 1);
        uint32_t percentile = input->mix == SCALARS_WITNESS ? rng_below(&generator, 100) : 99;
        if (percentile < 90)
            *value = (scalar){{percentile < 45}};
        else
            ref_random_limbs(input->group->scalars, value->limbs, &generator);
        mpz_add(multiple, input->rows[row].multiple, input->columns[i].multiple);
        tally_add(&total, multiple, value);
    }
    tally_merge(&input->totals[thread], &total);
    mpz_clear(multiple);
}

void ref_msm_make(const ref_group *group, ref_msm_claim *claim, void *points, scalar *scalars,
                  size_t count, scalar_mix mix, uint64_t seed) {
    grid input = {.group = group,
                  .points = points,
                  .scalars = scalars,
                  .count = count,
                  .width = (size_t)1 << bit_length(count) / 2,
                  .mix = mix,
                  .seed = seed};
    size_t height = divide_up(count, input.width), threads = threads_available();
    rng generator = rng_stream(seed, 0);
    input.rows = known_points_make(group, height + 1, &generator);
    input.columns = known_points_make(group, input.width, &generator);
    for (size_t i = 0; i < threads; i++)
        tally_init(&input.totals[i]);

    threads_run(threads, make_row, &input, height);
    for (size_t i = 1; i < threads; i++)
        tally_merge(&input.totals[0], &input.totals[i]);
    *claim = tally_claim(group, &input.totals[0]);

    known_points_free(input.rows, height + 1);
    known_points_free(input.columns, input.width);
}

enum { EDGE_COUNT_MAX = 777, SMALL_MAX = 3 };

// Multiples from -3 to 3 of the generator: sums of these keep meeting and cancelling.
typedef struct {
    any_point small[2 * SMALL_MAX + 1];
    uint64_t points[EDGE_COUNT_MAX * POINT_BYTES_MAX / 8];
    long multiples[EDGE_COUNT_MAX];
    scalar scalars[EDGE_COUNT_MAX];
    size_t count;
    bool split;
} edge_input;

typedef enum { EDGES_MIXED, EDGES_EQUAL, EDGES_ZERO, EDGES_BITS, EDGES_KINDS } edge_scalars;

status ref_msm_check_loaded(const ref_group *group, const msm_table *table, void *plan, bool split,
                            const long *multiples, const scalar *scalars, size_t count,
                            reason *why) {
    tally total;
    mpz_t multiple;
    tally_init(&total);
    mpz_init(multiple);
    for (size_t i = 0; i < count; i++) {
        mpz_set_si(multiple, multiples[i]);
        tally_add(&total, multiple, &scalars[i]);
    }
    ref_msm_claim expected = tally_claim(group, &total), got;
    mpz_clear(multiple);

    memset(&got, 0xa5, sizeof got);
    size_t bytes = ref_point_bytes(group);
    split &= table->sum_ones != NULL;
    status outcome = table->run(plan, &got.sum, &(readings){0}, why);
    if (outcome == STATUS_OK && split)
        outcome = table->sum_ones(plan, &got.ones, &got.wide, &(readings){0}, why);
    if (outcome != STATUS_OK)
        return outcome;
    bool right_sum = memcmp(&got.sum, &expected.sum, bytes) == 0;
    if (right_sum &&
        (!split || (memcmp(&got.ones, &expected.ones, bytes) == 0 && got.wide == expected.wide)))
        return STATUS_OK;
    return FAIL(why, STATUS_FAULT, "wrong %s of %zu equal, opposite and infinite points",
                right_sum ? "split" : "sum", count);
}

status ref_msm_check_plan(const ref_group *group, const msm_table *table, void *plan, bool split,
                          const long *multiples, const scalar *scalars, size_t count, reason *why) {
    status outcome = table->load(plan, scalars, why);
    return outcome == STATUS_OK
               ? ref_msm_check_loaded(group, table, plan, split, multiples, scalars, count, why)
               : outcome;
}

static status check_edge_scalars(const ref_group *group, const msm_table *table, void *plan,
                                 edge_input *input, edge_scalars kind, rng *generator,
                                 reason *why) {
    static const char *const names[] = {"edge", "all-equal", "all-zero", "zero or one"};
    for (size_t i = 0; i < input->count; i++) {
        if (kind == EDGES_ZERO || kind == EDGES_BITS)
            input->scalars[i] = (scalar){{kind == EDGES_BITS && rng_below(generator, 4) > 0}};
        else if (kind == EDGES_MIXED)
            ref_edge_limbs(group->scalars, input->scalars[i].limbs, generator);
        else if (i == 0)
            ref_random_limbs(group->scalars, input->scalars[i].limbs, generator);
        else
            input->scalars[i] = input->scalars[0];
    }
    reason cause;
    status outcome = ref_msm_check_plan(group, table, plan, input->split, input->multiples,
                                        input->scalars, input->count, &cause);
    return outcome == STATUS_OK ? outcome
                                : FAIL(why, outcome, "%s with %s scalars", cause.text, names[kind]);
}

status ref_msm_check_edges(const ref_group *group, const msm_table *table,
                           const msm_options *options, uint64_t seed, reason *why) {
    static const size_t counts[] = {0, 1, 2, 33, EDGE_COUNT_MAX};
    edge_input *input = malloc(sizeof *input);
    if (!input)
        return FAIL(why, STATUS_NO_MEMORY, "no memory for the MSM's edge cases");
    for (long k = -SMALL_MAX; k <= SMALL_MAX; k++) {
        mpz_t multiple;
        mpz_init_set_si(multiple, k);
        ref_multiple_store(group, &input->small[k + SMALL_MAX], multiple);
        mpz_clear(multiple);
    }

    input->split = options->split;
    rng generator = rng_stream(seed, 0);
    size_t bytes = ref_point_bytes(group);
    status outcome = STATUS_OK;
    for (size_t c = 0; c < COUNT_OF(counts) && outcome == STATUS_OK; c++) {
        input->count = counts[c];
        for (size_t i = 0; i < input->count; i++) {
            uint32_t pick = rng_below(&generator, COUNT_OF(input->small));
            input->multiples[i] = (long)pick - SMALL_MAX;
            memcpy((char *)input->points + i * bytes, &input->small[pick], bytes);
        }
        void *plan;
        outcome = table->open(&plan, input->points, input->count, options, why);
        if (outcome != STATUS_OK)
            break;
        // One plan serves every kind, so state left over from a run would show.
        for (edge_scalars kind = 0; kind < EDGES_KINDS && outcome == STATUS_OK; kind++)
            outcome = check_edge_scalars(group, table, plan, input, kind, &generator, why);
        table->close(plan);
    }
    free(input);
    return outcome;
}
