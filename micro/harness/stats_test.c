#include "harness/stats.h"

#include <math.h>

#include "base/rng.h"
#include "base/testing.h"

Test(stats, t_matches_the_tables) {
    cr_assert_float_eq(stats_student_t(0.95, 1), 12.706, 1e-3);
    cr_assert_float_eq(stats_student_t(0.95, 2), 4.303, 1e-3);
    cr_assert_float_eq(stats_student_t(0.99, 4), 4.604, 1e-3);
    cr_assert_float_eq(stats_student_t(0.99, 9), 3.250, 1e-3);
    cr_assert_float_eq(stats_student_t(0.95, 1000), 1.962, 1e-3);
}

static double normal(rng *generator) {
    double radius = (rng_below(generator, 1 << 30) + 1.0) / (1 << 30),
           turn = rng_below(generator, 1 << 30) / (double)(1 << 30);
    return sqrt(-2 * log(radius)) * cos(2 * M_PI * turn);
}

Test(stats, intervals_miss_as_often_as_they_say) {
    rng generator = rng_stream(1, 0);
    for (size_t count = 5; count <= 40; count *= 2) {
        int misses = 0;
        for (int round = 0; round < 4000; round++) {
            double values[40];
            for (size_t i = 0; i < count; i++)
                values[i] = normal(&generator);
            interval found = stats_centre(values, count, 0.95);
            misses += found.low > 0 || found.high < 0;
        }
        cr_assert(misses > 140 && misses < 280, "%d misses in 4000 with %zu values", misses, count);
    }
}

Test(stats, verdicts_follow_the_interval) {
    cr_assert_eq(stats_verdict((interval){1.004, 1.001, 1.009}), VERDICT_SAME);
    cr_assert_eq(stats_verdict((interval){1.02, 1.001, 1.04}), VERDICT_SLOWER);
    cr_assert_eq(stats_verdict((interval){0.9, 0.8, 0.999}), VERDICT_FASTER);
    cr_assert_eq(stats_verdict((interval){0.9, 0.8, 1.001}), VERDICT_UNSURE);
    cr_assert_eq(stats_verdict((interval){1, 0.98, 1.02}), VERDICT_UNSURE);
}

Test(stats, rare_stalls_overrule_the_typical_batch) {
    rng generator = rng_stream(1, 0);
    for (int lumpy = 0; lumpy < 2; lumpy++) {
        log_ratios generations[20];
        for (size_t i = 0; i < COUNT_OF(generations); i++)
            generations[i] =
                (log_ratios){0.003 * normal(&generator), 0.1 * lumpy + 0.02 * normal(&generator)};
        contender one = {0};
        stats_judge(&one, generations, COUNT_OF(generations), 0.99);
        cr_assert_eq(one.verdict, lumpy ? VERDICT_SLOWER : VERDICT_SAME);
        cr_assert_eq(one.judged_on_totals, lumpy);
    }
}
