#include "testing/run.h"

USER_SUITE(resting);

static double mib_at(json_t *variant, const char *field) {
    return number_at(variant, field) / (1 << 20);
}

Test(resting, peak_and_resident_memory_each_get_a_verdict) {
    outcome ran = run_assay("run rest/pages --variants hoarding,thrifty,lazy --time 0.01");
    ASSERT_STATUS(ran, 0);
    json_t *hoarding = variant_at(ran, 0, 0), *thrifty = variant_at(ran, 0, 1),
           *lazy = variant_at(ran, 0, 2);
    cr_assert_eq(mib_at(thrifty, "peak_live_bytes"), 32);
    cr_assert_eq(mib_at(thrifty, "live_bytes"), 1);
    cr_assert_eq(number_at(thrifty, "resident_processes"), 3);
    cr_assert_eq(number_at(thrifty, "peak_processes"), 3);
    cr_assert_float_eq(mib_at(hoarding, "resident_bytes") - mib_at(thrifty, "resident_bytes"), 31,
                       3);
    cr_assert_float_eq(mib_at(hoarding, "peak_bytes"), mib_at(thrifty, "peak_bytes"), 3);
    cr_assert_str_eq(text_at(hoarding, "resident_verdict"), "baseline");
    cr_assert_str_eq(text_at(thrifty, "resident_verdict"), "smaller");
    cr_assert_str_eq(text_at(lazy, "resident_verdict"), "smaller");
    cr_assert_str_not_empty(text_at(thrifty, "peak_verdict"));
    cr_assert_lt(number_at(thrifty, "resident_ratio"), 1);
    cr_assert_null(json_at(thrifty, "lazy_bytes"));
    ASSERT_HAS(ran.out, "32.0 MiB are live at the peak, and 1.00 MiB at the end");
}

Test(resting, a_variant_that_goes_wrong_during_the_rest_gets_no_figures) {
    outcome ran = run_assay("run rest/pages --variants forgetful,boastful,thrifty --time 0.01");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "reason"), "what it kept is gone");
    cr_assert_null(json_at(variant_at(ran, 0, 0), "resident_bytes"));
    cr_assert_null(json_at(variant_at(ran, 0, 0), "ns_per_unit"));
    ASSERT_HAS(text_at(variant_at(ran, 0, 1), "reason"), "as live at the end");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 2), "verdict"), "baseline");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 2), "resident_verdict"), "baseline");
}

Test(resting, any_other_case_has_a_verdict_on_its_peak_if_it_had_several_workers) {
    outcome ran = run_assay("run test/sum --variants right,right,resident --time 0.01");
    cr_assert_geq(number_at(variant_at(ran, 0, 1), "peak_processes"), 3);
    cr_assert_str_not_empty(text_at(variant_at(ran, 0, 1), "peak_verdict"));
    cr_assert_null(json_at(variant_at(ran, 0, 1), "resident_bytes"));
    cr_assert_gt(number_at(variant_at(ran, 0, 2), "peak_ratio"), 0);
    cr_assert_null(json_at(variant_at(ran, 0, 2), "peak_verdict"));
}
