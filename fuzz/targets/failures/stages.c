// Single stages: sizes that they must refuse, an MSM that decodes its points in pieces, and the
// phases that each reports.
#include <stdlib.h>

#include "curves/curves.h"
#include "ec/encoding.h"
#include "ref/msm.h"
#include "targets/failures/statement.h"

static void try_limits(subject *on) {
    static const msm_options wrong[] = {{MSM_WINDOW_MIN - 1},
                                        {MSM_WINDOW_MAX + 1},
                                        {MSM_AUTO, 0, MSM_AFFINE_ROUNDS_MAX + 1},
                                        {MSM_AUTO, 0, MSM_AUTO - 1}};
    reason *why = &on->why;
    void *plan;
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        expect_refused(on->stages->msm[GROUP_G1]->open(&plan, NULL, 0, &wrong[i], why),
                       STATUS_BAD_INPUT, i < 2 ? "window" : "affine rounds", why);
    expect(msm_validate(1 << MSM_LOG_MAX, &(msm_options){MSM_WINDOW_MAX}, why), why);
    expect_refused(msm_validate((1 << MSM_LOG_MAX) + 1, &(msm_options)MSM_AUTOMATIC, why),
                   STATUS_BAD_INPUT, "at most 2^27", why);
    expect(ntt_validate(NTT_LOG_MAX, false, why), why);
    expect(ntt_validate(COSET_LOG_MAX, true, why), why);
    CHECK(on->stages->ntt->open(&plan, NTT_LOG_MAX + 1, NTT_FORWARD, why) == STATUS_BAD_INPUT);
    CHECK(on->stages->ntt->open(&plan, COSET_LOG_MAX + 1, NTT_COSET, why) == STATUS_BAD_INPUT);
    CHECK(on->stages->quotient->open(&plan, COSET_LOG_MAX + 1, NULL, why) == STATUS_BAD_INPUT);
}

// They are all that the call did, so they add up to no more than it took.
static void expect_phases(const readings *phases, const char *names, uint64_t start) {
    char got[READINGS_MAX * READING_NAME_SIZE] = "", *end = got;
    CHECK(readings_total(phases) <= (double)(clock_wall_ns() - start));
    for (size_t i = 0; i < phases->count; i++) {
        expect_reading(phases, phases->items[i].name, true);
        end = stpcpy(stpcpy(end, i ? " " : ""), phases->items[i].name);
    }
    if (strcmp(got, names) != 0)
        fault("the phases are '%s', not '%s'", got, names);
}

static void time_transforms(const stage_tables *stages, reason *why) {
    enum { LOG_N = 4 };
    const scalar zeros[1 << LOG_N] = {0}, *h;
    void *plan;
    for (ntt_kind kind = 0; kind < NTT_KINDS; kind++) {
        readings phases = {0};
        expect(stages->ntt->open(&plan, LOG_N, kind, why), why);
        expect(stages->ntt->load(plan, zeros, why), why);
        const uint64_t start = clock_wall_ns();
        expect(stages->ntt->run(plan, &phases, why), why);
        expect_phases(&phases, kind == NTT_INVERSE ? "butterflies scale" : "butterflies", start);
        stages->ntt->close(plan);
    }
    readings phases = {0};
    expect(stages->quotient->open(&plan, LOG_N, NULL, why), why);
    const uint64_t start = clock_wall_ns();
    expect(stages->quotient->load(plan, &(row_values){{zeros, zeros, zeros}, 3, zeros, 1}, &phases,
                                  why),
           why);
    expect(stages->quotient->run(plan, &h, &phases, why), why);
    expect_phases(&phases, "rows inverse coset combine", start);
    CHECK(memcmp(h, zeros, sizeof zeros) == 0);
    stages->quotient->close(plan);
}

static void sum_in_pieces(subject *on, const cpu_curve *curve, rng *generator) {
    const group_math *group = &curve->groups[GROUP_G1];
    const msm_table *table = curve->stages.msm[GROUP_G1];
    const size_t count = 1 + rng_below(generator, 64);
    char *points = malloc(count * group->point_bytes);
    scalar *scalars = malloc(count * sizeof *scalars);
    ref_msm_claim claim;
    any_point sum = {{0}}, ones = {{0}};
    readings phases = {0}, facts = {0};
    reason *why = &on->why;
    size_t wide;
    void *plan;
    CHECK(points && scalars);
    ref_msm_make(&on->oracle->groups[GROUP_G1], &claim, points, scalars, count, SCALARS_WITNESS,
                 rng_next(generator));
    points_encode(group, points, count);
    // With no memory to speak of, each point is a piece.
    expect(table->open(
               &plan, points, count,
               &(msm_options){8, .memory_mib = 0, .threads = 1, .split = true, .encoded = true},
               why),
           why);
    expect(table->load(plan, scalars, why), why);
    const uint64_t start = clock_wall_ns();
    expect(table->run(plan, &sum, &phases, why), why);
    expect_phases(&phases, "split buckets", start);
    expect(table->sum_ones(plan, &ones, &wide, &phases, why), why);
    expect_bytes(on, &sum, &claim.sum, group->point_bytes);
    expect_bytes(on, &ones, &claim.ones, group->point_bytes);
    table->describe(plan, &facts);
    CHECK(wide == claim.wide && expect_reading(&facts, "window", true) == 8 &&
          expect_reading(&facts, "threads", true) == 1);
    table->close(plan);
    free(scalars);
    free(points);
}

static void fill_readings(void) {
    char name[READING_NAME_SIZE + 1] = "";
    readings full = {0}, more = {0};
    CHECK(!readings_at(&full, memset(name, 'x', READING_NAME_SIZE)));
    for (size_t i = 1; i <= READINGS_MAX; i++)
        readings_add(&full, name + i, 1);
    readings_add(&more, name + 1, 2);
    readings_add(&more, "left out", 4);
    readings_merge(&full, &more);
    CHECK(full.count == READINGS_MAX && readings_total(&full) == READINGS_MAX + 2);
}

void run_stages(subject *on, rng *generator) {
    const cpu_curve *curve = cpu_curve_of(on->curve);
    try_limits(on);
    time_transforms(&curve->stages, &on->why);
    sum_in_pieces(on, curve, generator);
    fill_readings();
}
