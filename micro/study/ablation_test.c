#include "study/ablation.h"

#include "base/testing.h"

typedef double cost_model(combination chosen);

static const variant_result *measure(cost_model *cost, combination chosen, combination against) {
    variant_result *one = arena_alloc(1, sizeof *one);
    double ratio = cost(chosen) / cost(against);
    one->ratio = (interval){ratio, ratio / 1.002, ratio * 1.002};
    one->verdict = verdict_of(one->ratio, standard_for(1, 0));
    return one;
}

static ablation study_of(cost_model *cost) {
    ablation study = {.count = 4, .margin = 0.01};
    study.after = measure(cost, ablation_all(&study), 0);
    for (size_t i = 0; i < study.count; i++) {
        study.switches[i].added = measure(cost, 1U << i, 0);
        study.switches[i].removed =
            measure(cost, ablation_all(&study) ^ 1U << i, ablation_all(&study));
    }
    ablation_find_suspects(&study);
    for (size_t i = 0; i < study.pair_count; i++)
        study.pairs[i].together = measure(cost, pair_combination(&study.pairs[i]), 0);
    ablation_judge_pairs(&study);
    return study;
}

static double adding(combination on) {
    return 1 + 0.8 * (on & 1) + 1.5 * (on >> 1 & 1) - 0.4 * (on >> 2 & 1);
}

static double scaling(combination on) {
    return (on & 1 ? 1.8 : 1) * (on & 2 ? 2.5 : 1) * (on & 4 ? 0.6 : 1);
}

Test(ablation, switches_that_add_up_or_multiply_do_not_interact) {
    cost_model *const models[] = {adding, scaling};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        ablation study = study_of(models[i]);
        size_t places[ABLATED_MAX];
        ablation_rank(&study, places);
        cr_assert(places[0] == 1 && places[1] == 0 && places[2] == 3 && places[3] == 2);
        for (size_t j = 0; j < study.count; j++)
            cr_assert_not(study.switches[j].interacts);
        cr_assert_eq(ablation_predict_best(&study), 0xc);
    }
}

// Each of the first two helps, but they clash.
static double clashing(combination on) {
    return (on & 3) == 3 ? 1.5 : on & 1 ? 0.9 : on & 2 ? 0.7 : 1;
}

// Each of the first two costs something, and together they pay.
static double teaming(combination on) {
    return (on & 3) == 3 ? 0.5 : on & 3 ? 1.2 : 1;
}

Test(ablation, the_best_keeps_what_works_together_and_parts_what_does_not) {
    ablation study = study_of(clashing);
    cr_assert(study.pair_count == 1 && study.pairs[0].interacts &&
              pair_combination(study.pairs) == 3);
    cr_assert_eq(ablation_predict_best(&study), 0xe);
    study = study_of(teaming);
    cr_assert_eq(ablation_predict_best(&study), 0xf);
}

static double only_all_three(combination on) {
    return (on & 7) == 7 ? 2 : 1;
}

Test(ablation, three_that_hurt_only_together_are_not_blamed_on_a_pair) {
    ablation study = study_of(only_all_three);
    cr_assert(study.pair_count == 3 && !study.switches[3].interacts);
    for (size_t i = 0; i < 3; i++)
        cr_assert(study.switches[i].interacts && !study.pairs[i].interacts);
    cr_assert_eq(only_all_three(ablation_predict_best(&study)), 1);
}
