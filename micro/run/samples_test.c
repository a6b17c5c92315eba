#include "run/samples.h"

#include "base/testing.h"
#include "result/read.h"
#include "testing/normal.h"

// A race of three commands that never run: the tests make up their samples.
typedef struct {
    plan whole;
    case_run run;
    variant_run variants[3];
    sample_log log;
    rng generator;
} pretence;

static void begin(pretence *race, uint64_t seed) {
    text_list commands = text_split("a b c", ' ');
    *race = (pretence){
        .whole = plan_of_programs(&(run_options){RUN_TIME}, &(program_options){0}, &commands),
        .generator = rng_stream(seed, 0)};
    race->run = (case_run){&race->whole, race->whole.cases, .variants = race->variants, .cores = 1};
    race->log.run = &race->run;
    static const binary program = {.sha256 = "0"};
    for (size_t i = 0; i < COUNT_OF(race->variants); i++) {
        race->variants[i] = variant_begin(&race->whole.cases->variants[i]);
        race->variants[i].provider = &program;
        race->log.members[race->log.width++] = &race->variants[i];
    }
}

typedef struct {
    double cpu_ms, noise;
    double others_ms, others_chance; // that other programs take of a batch
    uint64_t waits;
} behaviour;

// A generation is one round, and takes 10 ms for each member.
static void run_for(pretence *race, size_t generations, const behaviour *members) {
    for (; generations > 0; generations--) {
        double seconds = 0;
        samples_next_round(&race->log);
        for (size_t i = 0; i < COUNT_OF(race->variants); i++) {
            if (!samples_is_racing(&race->log, i))
                continue;
            double cpu = 1e6 * members[i].cpu_ms * exp(members[i].noise * normal(&race->generator));
            bool disturbed = rng_below(&race->generator, 100) < 100 * members[i].others_chance;
            batch_cost cost = {1, (uint64_t)(cpu + 1e6 * disturbed * members[i].others_ms),
                               (uint64_t)cpu, .waits = members[i].waits};
            samples_add(&race->log, i, &cost, &(readings){0}, 1);
            seconds += 0.01;
        }
        samples_end_generation(&race->log, 1, seconds);
    }
}

static const json_t *concluded(pretence *race, size_t member) {
    samples_conclude(&race->log);
    return race->variants[member].findings;
}

Test(samples, time_goes_to_the_verdict_that_is_open) {
    const behaviour members[] = {{10, 0.03}, {15, 0.03}, {10.12, 0.03}};
    pretence race;
    begin(&race, 1);
    run_for(&race, 60, members);
    cr_assert(samples_settle(&race.log, 30));
    cr_assert(samples_is_racing(&race.log, 0) && !samples_is_racing(&race.log, 1));
    run_for(&race, 1000, members);
    cr_assert(!samples_settle(&race.log, 10));
    for (size_t i = 1; i < 3; i++) {
        cr_assert(has_text(concluded(&race, i), "verdict", "slower"));
        cr_assert_eq(get_number(concluded(&race, i), "rounds"), i == 1 ? 60 : 1060);
    }
    samples_free(&race.log);
}

Test(samples, little_time_goes_to_a_verdict_that_it_could_not_settle) {
    pretence race;
    begin(&race, 1);
    run_for(&race, 60, (behaviour[]){{10, 0.3}, {10.5, 0.3}, {100, 0.3}});
    // The first forecast is not trusted, unless it is that no time would do.
    cr_assert(samples_settle(&race.log, 0.1));
    run_for(&race, 60, (behaviour[]){{10, 0.3}, {10.5, 0.3}, {100, 0.3}});
    cr_assert(!samples_settle(&race.log, 0.1));
    cr_assert(has_text(concluded(&race, 1), "verdict", "unsure"));
    samples_free(&race.log);
}

Test(samples, a_baseline_that_fails_late_hands_over_to_one_that_had_settled) {
    const behaviour members[] = {{10, 0.03}, {20, 0.03}, {10.12, 0.03}};
    pretence race;
    begin(&race, 1);
    run_for(&race, 60, members);
    cr_assert(samples_settle(&race.log, 30));
    run_for(&race, 100, members);
    race.variants[0].gate.outcome = GATE_FAIL;
    cr_assert(!samples_settle(&race.log, 30));
    cr_assert(has_text(concluded(&race, 1), "verdict", "baseline"));
    cr_assert_float_eq(get_number(json_object_get(concluded(&race, 2), "ratio"), "value"), 0.506,
                       0.01);
    samples_free(&race.log);
}

Test(samples, what_other_programs_take_counts_only_if_they_always_do) {
    for (int always = 0; always < 2; always++) {
        pretence race;
        begin(&race, 1);
        run_for(&race, 200, (behaviour[]){{10, 0.001}, {10, 0.001, 10, always ? 1 : 0.7}, {10}});
        cr_assert(has_text(concluded(&race, 1), "verdict", always ? "slower" : "same"));
        samples_free(&race.log);
    }
}

Test(samples, a_busy_machine_does_not_count_against_the_only_side_that_waits) {
    pretence race;
    begin(&race, 1);
    run_for(&race, 400, (behaviour[]){{10, 0.001, 3, 0.7}, {10, 0.001, 3, 0.7, 1}, {10}});
    cr_assert(has_text(concluded(&race, 1), "verdict", "same"));
    samples_free(&race.log);
}
