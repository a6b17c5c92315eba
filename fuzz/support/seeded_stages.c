#include "support/seeded_stages.h"

#include <stdlib.h>

#include "ref/msm.h"
#include "ref/ntt.h"
#include "ref/quotient.h"
#include "ref/rates.h"
#include "support/shortage.h"

// A wide scalar costs as much as fifty bits.
enum { POINTS_LOG_MAX = 14, WIDE_LOG_MAX = 9, WINDOW_MAX = 11, VECTOR_LOG_MAX = 13 };
enum { CHAINS_LOG_MAX = 8 };
// The emulator takes ten times as long.
enum { EMULATED_POINTS_MAX = 128, EMULATED_WINDOW_MAX = 7, EMULATED_LOG_MAX = 10 };

static void *zeroed(size_t count, size_t size) {
    void *array = calloc(count + 1, size);
    CHECK(array);
    return array;
}

// Each length of bits is as likely as another.
static size_t choose_count(choices *input, unsigned log_max) {
    size_t bound = (size_t)1 << choose(input, log_max + 1);
    return bound - choose(input, bound / 2 + 1);
}

static scalar *draw_edges(const ref_field *field, size_t count, rng *generator) {
    scalar *values = zeroed(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        (i % 4 ? ref_random_limbs : ref_edge_limbs)(field, values[i].limbs, generator);
    return values;
}

static void expect_refusals(subject *on, const msm_table *table) {
    static const msm_options wrong[] = {{MSM_WINDOW_MIN - 1},
                                        {MSM_WINDOW_MAX + 1},
                                        {MSM_AUTO, 0, MSM_AUTO - 1},
                                        {MSM_AUTO, 0, MSM_AFFINE_ROUNDS_MAX + 1}};
    void *plan;
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        CHECK(table->open(&plan, NULL, 0, &wrong[i], &on->why) == STATUS_BAD_INPUT);
    CHECK(table->open(&plan, NULL, ((size_t)1 << MSM_LOG_MAX) + 1, &(msm_options)MSM_AUTOMATIC,
                      &on->why) == STATUS_BAD_INPUT);
}

void fuzz_seeded_msm(subject *on, rng *generator) {
    group_id id = (group_id)choose(&on->input, GROUP_COUNT);
    const ref_group *group = &on->oracle->groups[id];
    const msm_table *table = on->stages->msm[id];
    int window = MSM_WINDOW_MIN - 1 + (int)choose(&on->input, WINDOW_MAX - MSM_WINDOW_MIN + 2);
    window = on->emulated && window > EMULATED_WINDOW_MAX ? window - 4 : window;
    msm_options options =
        choose_msm_options(&on->input, id, window < MSM_WINDOW_MIN ? MSM_AUTO : window);
    size_t count = choose_count(&on->input, POINTS_LOG_MAX), bytes = ref_point_bytes(group);
    if (on->emulated)
        count = 1 + count % (options.tables ? EMULATED_POINTS_MAX / 8 : EMULATED_POINTS_MAX);
    size_t wide = min_size(choose_count(&on->input, WIDE_LOG_MAX), count),
           distinct = 1 + choose(&on->input, wide);
    uint32_t spread = 1 + (uint32_t)choose(&on->input, MULTIPLE_MAX);
    size_t cap = choose(&on->input, 32);
    options.threads = cap < 4 ? cap : 0;
    trace("%zu points up to %u G; %zu scalars take %zu wide values, and the rest are bits", count,
          spread, wide, distinct);
    expect_refusals(on, table);
    char *points = zeroed(count, bytes);
    long *multiples = zeroed(count, sizeof *multiples);
    scalar *scalars = zeroed(count, sizeof *scalars),
           *values = draw_edges(group->scalars, distinct, generator);
    for (size_t i = 0; i < count; i++) {
        multiples[i] = (long)rng_below(generator, 2 * spread + 1) - spread;
        memcpy(points + i * bytes, small_point(on->curve, id, multiples[i]), bytes);
        scalars[i] = i < wide ? values[i % distinct] : (scalar){{rng_below(generator, 2)}};
    }
    void *plan;
    if (SURVIVES(table->open(&plan, points, count, &options, &on->why), &on->why)) {
        expect(ref_msm_check_plan(group, table, plan, options.split, multiples, scalars, count,
                                  &on->why),
               &on->why);
        readings facts = {0};
        table->describe(plan, &facts);
        CHECK(facts.count > 0);
        table->close(plan);
    }
    free(values);
    free(scalars);
    free(multiples);
    free(points);
}

void fuzz_seeded_ntt(subject *on, rng *generator) {
    const ref_field *field = &on->oracle->scalars;
    unsigned log_n = (unsigned)choose(&on->input, VECTOR_LOG_MAX + 1);
    ntt_kind kind = (ntt_kind)choose(&on->input, NTT_KINDS);
    trace("an NTT of kind %d, over 2^%u values", kind, log_n);
    void *plan;
    CHECK(on->stages->ntt->open(&plan, NTT_LOG_MAX + (kind != NTT_COSET), kind, &on->why) ==
          STATUS_BAD_INPUT);
    if (!SURVIVES(on->stages->ntt->open(&plan, log_n, kind, &on->why), &on->why))
        return;
    on->stages->ntt->close(plan);
    scalar *vector = draw_edges(field, (size_t)1 << log_n, generator);
    expect(ref_ntt_check_table(field, on->stages->ntt, vector, log_n, kind, 1, &on->why), &on->why);
    free(vector);
}

void fuzz_seeded_quotient(subject *on, rng *generator) {
    const ref_field *field = &on->oracle->scalars;
    const quotient_table *table = on->stages->quotient;
    unsigned log_n = (unsigned)choose(&on->input, on->emulated ? EMULATED_LOG_MAX : VECTOR_LOG_MAX);
    size_t size = (size_t)1 << log_n, rows = size - choose(&on->input, size + 1),
           inputs = choose(&on->input, size - rows + 1);
    trace("a quotient over 2^%u, of %zu rows and %zu inputs", log_n, rows, inputs);
    void *plan;
    if (!SURVIVES(table->open(&plan, log_n, NULL, &on->why), &on->why))
        return;
    scalar *a = draw_edges(field, rows + inputs, generator),
           *b = draw_edges(field, rows, generator), *c = zeroed(rows, sizeof *c),
           *h = zeroed(size, sizeof *h);
    ref_complete_rows(field, c, a, b, rows);
    expect(ref_quotient_check_plan(field, table, plan, h,
                                   &(row_values){{a, b, c}, rows, a + rows, inputs}, log_n, 1,
                                   &on->why),
           &on->why);
    table->close(plan);
    free(h);
    free(c);
    free(b);
    free(a);
}

void fuzz_seeded_additions(subject *on, rng *generator) {
    group_id id = (group_id)choose(&on->input, GROUP_COUNT);
    const ref_group *group = &on->oracle->groups[id];
    const rate_table *table = on->stages->additions[id];
    bool affine = choose(&on->input, 2);
    size_t count = choose_count(&on->input, on->emulated ? CHAINS_LOG_MAX - 2 : CHAINS_LOG_MAX),
           bytes = ref_point_bytes(group);
    trace("%zu chains of %s additions in G%d", count, affine ? "affine" : "XYZZ", id + 1);
    char *inputs = zeroed(count + CHAIN_ADDITIONS, bytes), *expected = zeroed(count, bytes),
         *got = zeroed(count, bytes);
    ref_additions_make(group, expected, inputs, count, rng_next(generator));
    void *plan;
    if (SURVIVES(table->open(&plan, inputs, count, affine, &on->why), &on->why)) {
        expect(table->run(plan, &(readings){0}, &on->why), &on->why);
        expect(table->read(plan, got, &on->why), &on->why);
        table->close(plan);
        expect_bytes(on, got, expected, count * bytes);
    }
    free(got);
    free(expected);
    free(inputs);
}
