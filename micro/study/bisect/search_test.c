// The search, over simulated histories and races.
#include "study/bisect/search.h"

#include <stdlib.h>

#include "base/testing.h"
#include "testing/normal.h"

enum { COMMITS = 65, BAD = COMMITS - 1, NONE = -1 };

// Commits are named by their numbers, and parents come first.
typedef struct {
    int parents[COMMITS][2];
    double effect[COMMITS], luck[COMMITS]; // logs: on all its descendants, and on its own build
    int mended_by[COMMITS];                // of a commit that breaks it; 0 for none
    bool breaks[COMMITS], unbuilt[COMMITS];
    double noise;    // the deviation of the shortest race
    double boldness; // how many times too narrow the intervals are
    uint32_t failure_percent;
    uint64_t seed;
    size_t asked, stop_at;
    double effort;
} world;

static int number(const char *name) {
    return (int)strtol(name, NULL, 10);
}

static bool has(const world *sim, int commit, int ancestor) {
    return commit == ancestor ||
           (commit > ancestor && (has(sim, sim->parents[commit][0], ancestor) ||
                                  has(sim, sim->parents[commit][1], ancestor)));
}

static text_list path(void *context, const char *from, const char *to) {
    const world *sim = context;
    const int *up = sim->parents[number(to)];
    text_list way = {0};
    if (number(to) != number(from))
        way = path(context, from, text_format("%d", up[!has(sim, up[0], number(from))]));
    text_list_add(&way, to);
    return way;
}

static text_list parents(void *context, const char *commit) {
    const int *up = ((world *)context)->parents[number(commit)];
    return text_split(up[1] == NONE ? text_format("%d", up[0]) : text_format("%d %d", up[0], up[1]),
                      ' ');
}

static const char *fork_of(void *context, const char *a, const char *b) {
    int common = number(a);
    while (!has(context, number(a), common) || !has(context, number(b), common))
        common--;
    return text_format("%d", common);
}

static commit_state check(void *context, const char **failure, const char *name) {
    world *sim = context;
    rng dice = rng_stream(sim->seed, ++sim->asked);
    if (sim->unbuilt[number(name)])
        return COMMIT_UNBUILT;
    for (int i = 0; i < COMMITS; i++) {
        if (sim->breaks[i] && has(sim, number(name), i) &&
            !(sim->mended_by[i] && has(sim, number(name), sim->mended_by[i])) &&
            rng_below(&dice, 100) < sim->failure_percent) {
            *failure = text_format("fault %d", i);
            return COMMIT_WRONG;
        }
    }
    return COMMIT_RIGHT;
}

static double log_time(const world *sim, int commit) {
    double sum = sim->luck[commit];
    cr_assert_not(sim->unbuilt[commit]);
    for (int i = 0; i < COMMITS; i++)
        sum += sim->effect[i] != 0 && has(sim, commit, i) ? sim->effect[i] : 0;
    return sum;
}

static bool race(void *context, interval *ratio, const char *before, const char *after, int effort,
                 race_purpose purpose) {
    world *sim = context;
    rng dice = rng_stream(sim->seed, ++sim->asked);
    double deviation = sim->noise / sqrt(effort);
    double seen =
        log_time(sim, number(after)) - log_time(sim, number(before)) + deviation * normal(&dice);
    double reach = (purpose == RACE_TO_CONFIRM ? 3.29 : 2.58) * deviation / sim->boldness;
    *ratio = ratio_of_logs((interval){seen, seen - reach, seen + reach});
    sim->effort += purpose == RACE_TO_CONFIRM ? 2 * effort : effort; // with its profile
    return true;
}

static bool has_stopped(void *context) {
    const world *sim = context;
    return sim->stop_at > 0 && sim->asked >= sim->stop_at;
}

static world line(uint64_t seed) {
    world sim = {.noise = 0.005, .boldness = 1, .failure_percent = 100, .seed = seed};
    for (int i = 0; i < COMMITS; i++) {
        sim.parents[i][0] = i - 1;
        sim.parents[i][1] = NONE;
    }
    return sim;
}

// 21 to 30 branch off at 10, and 31 merges them.
static world branched(void) {
    world sim = line(1);
    sim.parents[21][0] = 10;
    sim.parents[31][0] = 20;
    sim.parents[31][1] = 30;
    return sim;
}

static json_t *search_from(world *sim, json_t *section) {
    bisect_search(json_own(section),
                  &(history){path, parents, fork_of, check, race, has_stopped, NULL, sim}, "0",
                  text_format("%d", BAD), 0);
    return section;
}

// Such as "7 skipped:19..22".
static const char *found_in(world *sim) {
    text_list words = {0};
    const json_t *section = search_from(sim, json_object());
    FOR_EACH (finding, section, "findings")
        text_list_add(&words,
                      *get_text(finding, "doubt")
                          ? text_format("%s:%s..%s", get_text(finding, "doubt"),
                                        get_text(finding, "against"), get_text(finding, "commit"))
                          : get_text(finding, "commit"));
    return text_join(&words, " ");
}

#define ASSERT_FINDS(sim, wanted)                                                                  \
    do {                                                                                           \
        const char *found = found_in(&(sim));                                                      \
        cr_assert_str_eq(found, wanted);                                                           \
    } while (0)

typedef struct {
    double noise, boldness;
    double luck;              // how far apart any two builds may be
    uint32_t unlucky_percent; // of builds, which are 3% slower than that
    size_t least_named, most_wrong;
} machine;

static void run_trials(machine on) {
    enum { TRIALS = 500 };
    size_t named = 0, wrong = 0;
    double effort = 0;
    for (uint64_t seed = 0; seed < TRIALS; seed++) {
        size_t mark = arena_mark();
        world sim = line(seed);
        rng dice = rng_stream(seed, 0);
        int planted = 1 + (int)rng_below(&dice, BAD);
        sim.effect[planted] = log(1.03);
        sim.noise = on.noise;
        sim.boldness = on.boldness;
        for (int i = 0; i < COMMITS; i++)
            sim.luck[i] = rng_below(&dice, 1000) * 1e-3 * on.luck +
                          (rng_below(&dice, 100) < on.unlucky_percent ? 0.03 : 0);
        json_t *guilty = json_own(bisect_guilty(search_from(&sim, json_object())));
        for (size_t i = 0; i < json_array_size(guilty); i++)
            ++*(number(scalar_text(json_array_get(guilty, i))) == planted ? &named : &wrong);
        effort += sim.effort / TRIALS;
        arena_release(mark);
    }
    cr_log_info("noise %g, boldness %g, luck %g, unlucky %u%%: %zu named, %zu wrong, effort %.0f",
                on.noise, on.boldness, on.luck, on.unlucky_percent, named, wrong, effort);
    cr_expect_geq(named, on.least_named);
    cr_expect_leq(wrong, on.most_wrong);
}

// --verbose prints the counts.
Test(bisect_search, names_3_percent_among_64_commits_and_never_another) {
    static const machine machines[] = {{0.003, 1, LAYOUT_EFFECT, 0, 475},
                                       {0.01, 1, LAYOUT_EFFECT, 0, 475},
                                       {0.01, 1.5, LAYOUT_EFFECT, 0, 475},
                                       {0.02, 1, LAYOUT_EFFECT, 0, 250}};
    for (size_t i = 0; i < COUNT_OF(machines); i++)
        run_trials(machines[i]);
}

// An unlucky build just before the guilty commit, or at an end, cannot be told from the slowdown.
Test(bisect_search, builds_that_are_as_unlucky_as_the_slowdown_seldom_mislead) {
    run_trials((machine){0.003, 1, LAYOUT_EFFECT, 5, 400, 60});
}

Test(bisect_search, one_unlucky_build_is_not_blamed_wherever_the_search_meets_it) {
    for (int unlucky = 1; unlucky < 56; unlucky++) {
        world sim = line(1);
        sim.noise = 0.002;
        sim.luck[unlucky] = sim.effect[60] = 0.04;
        ASSERT_FINDS(sim, "60");
    }
}

Test(bisect_search, luck_at_an_end_does_not_hide_a_slowdown) {
    for (int end = 0; end <= BAD; end += BAD) {
        world sim = line(1);
        sim.noise = 0.002;
        sim.effect[30] = 0.03;
        sim.luck[end] = end == BAD ? -0.02 : 0.02;
        ASSERT_FINDS(sim, "30");
    }
}

Test(bisect_search, two_slowdowns_are_two_and_none_is_none) {
    world sim = line(1);
    sim.noise = 0.002; // or a small one beside a large one may be passed over
    ASSERT_FINDS(sim, "");
    sim.effect[1] = 0.5;
    sim.effect[BAD] = 0.03;
    ASSERT_FINDS(sim, "1 end:63..64");
    sim.effect[BAD] = 0.07;
    ASSERT_FINDS(sim, "1 64");
    sim.effect[2] = 0.1;
    ASSERT_FINDS(sim, "1 2 64");
}

Test(bisect_search, a_slowdown_that_was_undone_is_not_blamed) {
    world sim = line(1);
    sim.effect[30] = 0.3;
    sim.effect[35] = -0.3;
    sim.effect[50] = 0.05;
    ASSERT_FINDS(sim, "50");
}

Test(bisect_search, many_small_steps_convict_nobody) {
    world sim = line(1);
    for (int i = 1; i < COMMITS; i++)
        sim.effect[i] = 0.002;
    json_t *section = search_from(&sim, json_object());
    cr_assert_gt(json_array_size(json_object_get(section, "findings")), 0);
    cr_assert_eq(json_array_size(json_own(bisect_guilty(section))), 0);
}

Test(bisect_search, skips_what_does_not_build_and_says_when_that_hides_the_commit) {
    world sim = line(1);
    for (int i = 20; i < 40; i++)
        sim.unbuilt[i] = true;
    sim.effect[41] = 0.1;
    ASSERT_FINDS(sim, "41");
    sim.effect[40] = 0.2;
    ASSERT_FINDS(sim, "skipped:19..40 41");
    sim.breaks[30] = true;
    ASSERT_FINDS(sim, "skipped:19..40");
}

Test(bisect_search, follows_a_merge_into_its_branch) {
    static const int planted[] = {15, 21, 25, 30, 31};
    for (size_t i = 0; i < 2 * COUNT_OF(planted); i++) {
        world sim = branched();
        sim.effect[planted[i / 2]] = 0.1;
        sim.breaks[planted[i / 2]] = i % 2;
        ASSERT_FINDS(sim, text_format("%d", planted[i / 2]));
    }
    world sim = branched();
    sim.effect[25] = 0.1;
    sim.unbuilt[30] = sim.unbuilt[10] = true;
    ASSERT_FINDS(sim, "25");
    sim.effect[25] = 0;
    sim.effect[30] = 0.1;
    ASSERT_FINDS(sim, "branch:20..31");
}

Test(bisect_search, a_fault_that_was_mended_is_not_blamed) {
    world sim = line(1);
    sim.breaks[30] = sim.breaks[50] = true;
    sim.mended_by[30] = 35;
    ASSERT_FINDS(sim, "50");
}

Test(bisect_search, a_failure_that_comes_and_goes_convicts_nobody_else) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        world sim = line(seed);
        sim.breaks[20] = true;
        sim.failure_percent = 50;
        json_t *guilty = json_own(bisect_guilty(search_from(&sim, json_object())));
        for (size_t i = 0; i < json_array_size(guilty); i++)
            cr_assert_str_eq(scalar_text(json_array_get(guilty, i)), "20");
    }
}

Test(bisect_search, resumes_from_any_step_and_repeats_only_that_one) {
    world whole = branched();
    whole.effect[25] = whole.effect[50] = 0.04;
    whole.unbuilt[37] = true;
    const world fresh = whole;
    json_t *expected = search_from(&whole, json_object());
    for (size_t stop = 1; stop <= whole.asked; stop++) {
        world sim = fresh;
        sim.stop_at = stop;
        json_t *part = search_from(&sim, json_object());
        cr_assert(has_text(part, "outcome", "stopped") && sim.asked == stop);
        sim.asked--;
        sim.stop_at = 0;
        json_t *rest =
            search_from(&sim, json_pack("{sO}", "steps", json_object_get(part, "steps")));
        cr_assert(json_equal(rest, expected) && sim.asked == whole.asked, "at step %zu", stop);
    }
}
