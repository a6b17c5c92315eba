// Simulated races, in which the truth is known.
#include "probe/profile/gap.h"

#include <math.h>

#include "base/testing.h"
#include "result/profile.h"
#include "testing/normal.h"

enum { TRIALS = 300, GENERATIONS = 20 };
static const char *const NAMES[] = {"large", "medium", "small"};
static const double USUAL_NS[] = {700, 250, 50};
// The standard deviations of a whole generation's time, of one function's, and of the timed ratio.
static const double DRIFT = 0.03, SCATTER = 0.02, RATIO_ERROR = 0.004;

static void simulate(member_profile *member, rng *generator, const double *extra_ns) {
    for (size_t i = 0; i < GENERATIONS; i++) {
        json_t *tally = tally_new();
        double speed = 1 + DRIFT * normal(generator);
        for (size_t j = 0; j < COUNT_OF(NAMES); j++)
            tally_add(tally, NAMES[j],
                      (USUAL_NS[j] + extra_ns[j]) * speed * (1 + SCATTER * normal(generator)));
        json_array_append(member->functions, tally);
        json_array_append_new(member->units, json_pack("{sf}", "units", 1.0));
    }
}

// The timed race found `ratio`, whatever the truth.
static json_t *profile_of(rng *generator, const double *extra_ns, double ratio) {
    profiler *both = profiler_new();
    simulate(&both->members[0], generator, (const double[COUNT_OF(NAMES)]){0});
    simulate(&both->members[1], generator, extra_ns);
    json_t *fields = json_own(json_pack(
        "{sf so}", "ns_per_unit", 1000 * ratio, "ratio",
        interval_json((interval){ratio, ratio - 2.58 * RATIO_ERROR, ratio + 2.58 * RATIO_ERROR})));
    gap_write_rows(fields, &both->members[1], &both->members[0], false);
    return fields;
}

Test(gap, intervals_hold_the_true_shares) {
    static const double extras[][3] = {{0, 0, 30}, {30, 0, 0}, {0, 45, -15}};
    rng generator = rng_stream(1, 0);
    size_t misses = 0, found = 0;
    for (size_t i = 0; i < TRIALS; i++) {
        size_t mark = arena_mark();
        const double *extra_ns = extras[i % COUNT_OF(extras)];
        json_t *fields = profile_of(&generator, extra_ns, 1.03 + RATIO_ERROR * normal(&generator));
        FOR_EACH (row, fields, "profile") {
            size_t which = 0;
            while (which + 1 < COUNT_OF(NAMES) && !has_text(row, "function", NAMES[which]))
                which++;
            double truth = extra_ns[which] / 30;
            misses += truth < get_number(row, "low") || truth > get_number(row, "high");
            found += row_place == 0 && truth >= 1 && get_flag(row, "confirmed");
        }
        arena_release(mark);
    }
    cr_assert_leq(misses, 3 * TRIALS / 50, "%zu", misses);
    cr_assert_geq(found, TRIALS * 2 / 3, "%zu", found);
}

Test(gap, a_false_verdict_is_seldom_laid_on_a_function) {
    rng generator = rng_stream(2, 0);
    size_t blamed = 0;
    for (size_t i = 0; i < TRIALS; i++) {
        size_t mark = arena_mark();
        json_t *fields = profile_of(&generator, (const double[COUNT_OF(NAMES)]){0}, 1.03);
        blamed += get_flag(json_array_get(json_object_get(fields, "profile"), 0), "confirmed");
        arena_release(mark);
    }
    cr_assert_leq(blamed, TRIALS / 50, "%zu", blamed);
}

Test(gap, shares_are_unbounded_if_there_may_be_no_gap) {
    rng generator = rng_stream(3, 0);
    json_t *fields = profile_of(&generator, (const double[COUNT_OF(NAMES)]){0}, 1.001),
           *first = json_array_get(json_object_get(fields, "profile"), 0);
    cr_assert_eq(get_number(first, "low"), -PROFILE_UNBOUNDED);
    cr_assert_lt(get_number(first, "doubt_ns"), 20);
}
