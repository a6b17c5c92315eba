#include "stats/stats.h"

#include "base/testing.h"
#include "testing/normal.h"

Test(stats, t_matches_the_tables) {
    cr_assert_float_eq(stats_student_t(0.95, 1), 12.706, 1e-3);
    cr_assert_float_eq(stats_student_t(0.95, 2), 4.303, 1e-3);
    cr_assert_float_eq(stats_student_t(0.99, 4), 4.604, 1e-3);
    cr_assert_float_eq(stats_student_t(0.99, 9), 3.250, 1e-3);
    cr_assert_float_eq(stats_student_t(0.95, 1000), 1.962, 1e-3);
    cr_assert_float_eq(stats_normal_z(0.999), 3.291, 1e-3);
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
        cr_assert(misses > 120 && misses < 280, "%d misses in 4000 with %zu values", misses, count);
    }
}

Test(stats, rates_have_wilsons_interval) {
    interval rate = stats_rate(81, 263, 0.95);
    cr_assert_float_eq(rate.low, 0.2553, 1e-4);
    cr_assert_float_eq(rate.high, 0.3662, 1e-4);
    cr_assert_float_eq(stats_rate(0, 20, 0.95).high, 0.1611, 1e-4);
}
