#include "stats/verdict.h"

#include "base/testing.h"
#include "testing/normal.h"

Test(verdict, follows_the_interval) {
    standard usual = standard_for(1, 0);
    cr_assert_eq(verdict_of((interval){1.004, 1.001, 1.009}, usual), VERDICT_SAME);
    cr_assert_eq(verdict_of((interval){1.02, 1.001, 1.04}, usual), VERDICT_SLOWER);
    cr_assert_eq(verdict_of((interval){0.9, 0.8, 0.999}, usual), VERDICT_FASTER);
    cr_assert_eq(verdict_of((interval){0.9, 0.8, 1.001}, usual), VERDICT_UNSURE);
    cr_assert_eq(verdict_of((interval){1, 0.98, 1.02}, usual), VERDICT_UNSURE);
    cr_assert_eq(verdict_of((interval){1, 0.98, 1.02}, standard_for(1, 0.03)), VERDICT_SAME);
}

Test(verdict, an_effect_that_may_be_the_whole_margin_is_not_the_same) {
    cr_assert_eq(verdict_of((interval){1.009, 1.0085, 1.0095}, standard_for(1, 0)), VERDICT_SLOWER);
    cr_assert_eq(verdict_of((interval){0.991, 0.9905, 0.9915}, standard_for(1, 0)), VERDICT_FASTER);
    cr_assert_eq(verdict_of((interval){1.04, 1.039, 1.041}, standard_for(1, 0.05)), VERDICT_SAME);
    cr_assert_eq(verdict_of((interval){1.048, 1.047, 1.049}, standard_for(1, 0.05)),
                 VERDICT_SLOWER);
}

enum { GENERATIONS_MAX = 4000 };

// A few generations have stalls, which come to `stalls` of the time.
static judgement simulate(rng *generator, size_t count, double effect, double noise, double stalls,
                          standard held) {
    enum { PERIOD = 8 };
    static generation_ratio generations[GENERATIONS_MAX];
    for (size_t i = 0; i < count; i++) {
        double typical = effect + noise * normal(generator);
        double total =
            exp(typical + 0.02 * normal(generator)) * (1 + (i % PERIOD ? 0 : PERIOD * stalls));
        generations[i] = (generation_ratio){{typical}, total, 1, 100};
    }
    return verdict_judge(generations, count, held);
}

Test(verdict, stalls_in_a_few_generations_overrule_the_typical_batch) {
    rng generator = rng_stream(1, 0);
    judgement found = simulate(&generator, 160, 0, 0.003, 0.1, standard_for(1, 0));
    cr_assert(found.verdict == VERDICT_SLOWER && found.on_totals);
    cr_assert_float_eq(found.ratio.value, 1.1, 0.01);
    found = simulate(&generator, 160, 0, 0.003, 0, standard_for(1, 0));
    cr_assert(found.verdict == VERDICT_SAME && !found.on_totals);
}

Test(verdict, suspected_stalls_withhold_same) {
    rng generator = rng_stream(1, 0);
    judgement found = simulate(&generator, 160, 0, 0.003, 0.018, standard_for(1, 0));
    cr_assert(found.verdict == VERDICT_UNSURE && found.ratio.high > 1.02 && isfinite(found.growth));
}

Test(verdict, nothing_that_link_layout_could_cause_is_claimed_between_builds) {
    rng generator = rng_stream(1, 0);
    standard held = standard_for(1, 0);
    cr_assert_eq(simulate(&generator, 400, 0.011, 0.001, 0, held).verdict, VERDICT_SLOWER);
    held.floor = LAYOUT_EFFECT;
    judgement found = simulate(&generator, 400, 0.011, 0.001, 0, held);
    cr_assert(found.verdict == VERDICT_UNSURE && isinf(found.growth));
    cr_assert_eq(simulate(&generator, 400, 0.02, 0.001, 0, held).verdict, VERDICT_SLOWER);
}

Test(verdict, the_time_that_unsure_asks_for_mostly_settles_it) {
    rng generator = rng_stream(1, 0);
    int asked = 0, settled = 0;
    for (int round = 0; round < 100; round++) {
        double effect = round % 2 ? 0.02 : 0;
        judgement first = simulate(&generator, 12, effect, 0.03, 0, standard_for(1, 0));
        if (first.verdict != VERDICT_UNSURE || 12 * first.growth > GENERATIONS_MAX)
            continue;
        asked++;
        settled +=
            simulate(&generator, (size_t)(12 * first.growth), effect, 0.03, 0, standard_for(1, 0))
                .verdict != VERDICT_UNSURE;
    }
    cr_assert(asked > 60 && settled > asked * 6 / 10, "%d of %d", settled, asked);
}

Test(verdict, many_comparisons_share_one_chance_of_error) {
    enum { RUNS = 1000, COMPARISONS = 20 };
    rng generator = rng_stream(1, 0);
    int wrong_runs[2] = {0};
    for (int shared = 0; shared < 2; shared++) {
        for (int run = 0; run < RUNS; run++) {
            bool wrong = false;
            for (int i = 0; i < COMPARISONS; i++)
                wrong |=
                    simulate(&generator, 8, 0, 0.1, 0, standard_for(shared ? COMPARISONS : 1, 0))
                        .verdict != VERDICT_UNSURE;
            wrong_runs[shared] += wrong;
        }
    }
    cr_assert(wrong_runs[0] > 10 && wrong_runs[1] < 5, "%d and %d", wrong_runs[0], wrong_runs[1]);
}

// Races stop at their first verdict. The confidence is low, so that errors are common enough to
// count.
Test(verdict, the_looks_of_a_race_share_one_chance_of_error) {
    enum { RACES = 1000, FIRST = 12 };
    rng generator = rng_stream(1, 0);
    standard held = {.confidence = 0.95, .margin = 1e-6};
    int wrong[2] = {0};
    for (int race = 0; race < RACES; race++) {
        generation_ratio runs[FIRST << (LOOKS - 1)];
        for (size_t i = 0; i < COUNT_OF(runs); i++) {
            double typical = 0.03 * normal(&generator);
            runs[i] = (generation_ratio){{typical}, exp(typical), 1, 100};
        }
        for (int shared = 0; shared < 2; shared++) {
            verdict found = VERDICT_UNSURE;
            for (size_t look = 0; look < LOOKS && found == VERDICT_UNSURE; look++)
                found = verdict_judge(runs, (size_t)FIRST << look,
                                      shared ? standard_at_look(held, look) : held)
                            .verdict;
            wrong[shared] += found != VERDICT_UNSURE;
        }
    }
    cr_assert(wrong[0] > RACES / 10 && wrong[1] <= RACES / 20, "%d and %d", wrong[0], wrong[1]);
}

// Each run takes half the baseline's time, but one in five takes ten times as long as it.
Test(verdict, a_rare_slow_run_is_not_taken_for_a_gain) {
    enum { TRIES = 1000 };
    rng generator = rng_stream(1, 0);
    standard held = standard_for(1, 0);
    size_t needed = held.rounds;
    const size_t counts[] = {3, 5, needed - 1, needed, 4 * needed};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        int gains = 0, losses = 0;
        for (int round = 0; round < TRIES; round++) {
            generation_ratio runs[200];
            for (size_t run = 0; run < counts[i]; run++) {
                double ours =
                    (rng_below(&generator, 5) ? 50 : 1050) * exp(0.003 * normal(&generator));
                runs[run] = (generation_ratio){{log(ours / 100)}, ours, 100, 1};
            }
            verdict found = verdict_judge(runs, counts[i], held).verdict;
            gains += found == VERDICT_FASTER;
            losses += found == VERDICT_SLOWER;
        }
        cr_assert_leq(gains, counts[i] < needed ? 0 : TRIES / 100, "%d in %zu runs", gains,
                      counts[i]);
        cr_assert(counts[i] <= needed || losses > TRIES * 9 / 10, "%d", losses);
    }
}
