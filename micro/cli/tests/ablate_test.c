#include "testing/run.h"

USER_SUITE(ablate);

#define ALL_FIVE "a=1:b=1:c=1:d=new:e=1"

// The planted effects are 37% and more, so a wide margin keeps a loaded machine from mattering.
static outcome ablate(const char *variant, const char *plant) {
    return run_assay(text_format("ablate test/switches --variants %s,%s:" ALL_FIVE
                                 " --set plant=%s --time 2 --margin 15",
                                 variant, variant, plant));
}

Test(ablate, finds_two_regressions_among_five_switches) {
    outcome ran = ablate("plain", "two");
    ASSERT_STATUS(ran, 0);
    json_t *study = json_at(ran.results, "ablation");
    static const char *const ranked[][4] = {
        {"0", "d", "slower", "merge"}, {"1", "b", "slower", "sort"}, {"4", "e", "faster", "load"}};
    for (size_t i = 0; i < COUNT_OF(ranked); i++) {
        json_t *row = json_at(study, text_format("switches/%s", ranked[i][0]));
        cr_assert_str_eq(text_at(row, "name"), ranked[i][1], "%s", ran.out);
        cr_assert_str_eq(text_at(row, "added/verdict"), ranked[i][2], "%s", ran.out);
        cr_assert_str_eq(text_at(row, "added/phase/name"), ranked[i][3], "%s", ran.out);
    }
    cr_assert_str_eq(text_at(study, "switches/0/removed/verdict"), "faster");
    cr_assert_eq(json_array_size(json_at(study, "pairs")), 0, "%s", ran.out);
    cr_assert_str_eq(text_at(study, "best/variant"), "plain:a=1:b=0:c=1:d=old:e=1", "%s", ran.out);
    cr_assert(json_is_true(json_at(study, "best/confirmed")));
    cr_assert_lt(number_at(study, "best/over_before/ratio/high"), 1);
    ASSERT_HAS(ran.out, "What hurts: d (");
    ASSERT_HAS(ran.out, "merge 20.0 us -> 140 us");
}

Test(ablate, finds_a_pair_that_only_hurts_together_with_two_workers_alive) {
    outcome ran = ablate("large", "pair");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "a and c hurt only together");
    ASSERT_LACKS(ran.out, "What hurts");
    cr_assert_eq(json_array_size(json_at(ran.results, "ablation/pairs")), 1);
    cr_assert_eq(json_array_size(json_at(ran.results, "ablation/best/reverts")), 1, "%s", ran.out);
    cr_assert_str_eq(text_at(ran.results, "ablation/best/over_after/verdict"), "faster");

    ran = run_assay("run test/switches --variants large,large,large --time 0.01");
    ASSERT_HAS(ran.out, "three workers are alive at once");
}

Test(ablate, names_the_switch_that_breaks_the_gate_and_does_not_time_it) {
    outcome ran = run_assay("ablate test/switches --variants plain:e=1,plain:a=1:c=1:e=1 --set "
                            "plant=broken --time 0.1");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "c fails the gate when it is added alone");
    cr_assert_str_eq(text_at(ran.results, "ablation/switches/0/name"), "c");
    cr_assert_null(json_at(ran.results, "ablation/switches/0/added/ratio"));
    cr_assert_null(json_at(ran.results, "ablation/switches/0/removed/ratio"));
    ASSERT_HAS(text_at(ran.results, "ablation/best/variant"), "c=0");

    ran =
        run_assay("ablate test/switches --variants plain:c=1,plain --set plant=broken --time 0.1");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.err, "BEFORE could not be timed");
    cr_assert_null(json_at(variant_at(ran, 0, 1), "ns_per_unit"));
}
