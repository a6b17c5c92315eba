#include "run/ranking.h"

#include <math.h>

#include "base/testing.h"
#include "result/read.h"
#include "testing/normal.h"

enum { WIDTH = 3, GENERATIONS = 40, ROUNDS_EACH = 4 };

typedef struct {
    double time, spread; // that from one generation to the next, as a share
} runner_model;

// The machine's speed swings widely from round to round, alike for all.
static variant_run *race_of(const runner_model *models, uint64_t seed) {
    static const variant_plan planned[WIDTH];
    const case_plan only = {&program_case, .variants = planned, .variant_count = WIDTH};
    const plan whole = {.cases = &only, .case_count = 1};
    case_run run = {&whole, &only, .variants = arena_alloc(WIDTH, sizeof(variant_run))};
    sample_log log = {&run, .width = WIDTH};
    rng noise = rng_stream(seed, 0);
    for (size_t i = 0; i < WIDTH; i++) {
        run.variants[i] = variant_begin(&planned[i]);
        log.members[i] = &run.variants[i];
    }
    for (int generation = 0; generation < GENERATIONS; generation++) {
        double luck[WIDTH];
        for (size_t i = 0; i < WIDTH; i++)
            luck[i] = exp(models[i].spread * normal(&noise));
        for (int round = 0; round < ROUNDS_EACH; round++) {
            double drift = 1e6 * exp(0.2 * normal(&noise));
            samples_next_round(&log);
            for (size_t i = 0; i < WIDTH; i++)
                samples_add(&log, i, &(batch_cost){1, (uint64_t)(models[i].time * luck[i] * drift)},
                            &(readings){0}, 1);
        }
        samples_end_generation(&log, 1, 1);
    }
    samples_conclude(&log);
    ranking_conclude(&log);
    samples_free(&log);
    return run.variants;
}

Test(ranking, a_small_lead_wins_although_the_baseline_is_noisy) {
    const variant_run *raced = race_of((runner_model[]){{2, 0.2}, {1.03, 0.003}, {1, 0.003}}, 1);
    interval second, first, lead;
    cr_assert(get_interval(&second, raced[1].findings, "ratio") &&
              get_interval(&first, raced[2].findings, "ratio") && first.high > second.low);
    for (size_t i = 0; i < WIDTH; i++)
        cr_assert_eq(get_number(raced[i].findings, "rank"), (double)(WIDTH - i));
    cr_assert(get_flag(raced[2].findings, "winner") &&
              get_interval(&lead, json_object_get(raced[2].findings, "over_runner_up"), "ratio"));
    cr_assert_float_eq(lead.value, 1 / 1.03, 0.005);
}

Test(ranking, equals_that_both_beat_the_baseline_seldom_have_a_winner) {
    size_t winners = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        const variant_run *raced = race_of((runner_model[]){{2, 0.02}, {1, 0.02}, {1, 0.02}}, seed);
        winners += get_flag(raced[1].findings, "winner") || get_flag(raced[2].findings, "winner");
        cr_assert(has_text(raced[1].findings, "verdict", "faster") &&
                  !get_flag(raced[0].findings, "unbeaten"));
    }
    cr_assert_leq(winners, 3);
}
