// What bears on a time without being the variant's code is said in the result.
#include "testing/run.h"

USER_SUITE(conditions);

#define BUILD_OF_CASES "cp \"$FIXTURES/cases.so\" a.so; "

Test(conditions, a_switch_that_nothing_reads_gets_a_warning) {
    outcome ran =
        run_shell(BUILD_OF_CASES "\"$ASSAY\" run hazard/lenient --time 0.01 --json r.json "
                                 "--variants ./a.so:HAZARD_FLAVOUR=1,./a.so:HAZARD_FLAVOR=1");
    ASSERT_STATUS(ran, 0);
    cr_assert_null(json_at(variant_at(ran, 0, 0), "warnings"));
    ASSERT_HAS(text_at(variant_at(ran, 0, 1), "warnings/0"),
               "nothing was seen to read HAZARD_FLAVOR");
    ASSERT_HAS(ran.out, "did you mean HAZARD_FLAVOUR?");
}

// slab reads its switches in its constructor, before the worker's main.
#if !HAVE_ASAN
Test(conditions, so_does_one_of_a_preloaded_library) {
    outcome ran = run_shell("cp \"$BIN/libslab.so\" .; SLAB_DRAIN=8 \"$ASSAY\" check alloc/fixed "
                            "--count 1 --variants ./libslab.so:SLAB_CACHE=4:CACH=0 --json r.json");
    ASSERT_STATUS(ran, 0);
    cr_assert_eq(json_array_size(json_at(variant_at(ran, 0, 0), "warnings")), 1);
    ASSERT_HAS(ran.out, "nothing was seen to read CACH,");
    ASSERT_HAS(ran.out, "SLAB_DRAIN=8");
}
#endif

Test(conditions, so_does_a_variable_that_a_program_never_names) {
    outcome ran = run_shell("echo ': $CACHE' >prog; \"$ASSAY\" cmd 'sh prog' --ablate CACH,CACHE "
                            "--time 0.01");
    ASSERT_HAS(ran.out, "nothing was seen to read CACH,");
    ASSERT_LACKS(ran.out, "read CACHE,");
}

Test(conditions, what_was_read_from_the_environment_is_recorded_but_no_secret) {
    outcome ran =
        run_shell("env -i HAZARD_FLAVOUR=mint HAZARD_TOKEN=hunter2 UNREAD=1 \"$ASSAY\" check "
                  "hazard/strict --variants plain --load \"$FIXTURES/cases.so\" --json r.json");
    json_t *read = json_at(variant_at(ran, 0, 0), "environment");
    cr_assert_eq(json_array_size(read), 2, "%s", ran.out);
    cr_assert_str_eq(text_at(read, "0"), "HAZARD_FLAVOUR=mint");
    cr_assert_str_eq(text_at(read, "1"), "HAZARD_TOKEN=(hidden)");
    static const char *const secrets[] = {"host=x password=y", "https://me:x@host",
                                          "0123456789abcdef0123456789abcdef"};
    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        ASSERT_HAS(run_shell(text_format("HAZARD_FLAVOUR='%s' \"$ASSAY\" check hazard/strict "
                                         "--variants plain --load \"$FIXTURES/cases.so\"",
                                         secrets[i]))
                       .out,
                   "HAZARD_FLAVOUR=(hidden)");
}

#define ONE_CPU "taskset -c $(taskset -pc $$ | sed 's/.*: //; s/[-,].*//') \"$ASSAY\" "

Test(conditions, threads_that_share_a_cpu_are_named) {
    outcome ran = run_shell(ONE_CPU "run lc/sha256 --set threads=2 --variants compiled --time 0.01 "
                                    "--json r.json");
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "warnings/0"), "its 2 threads share 1 CPU");
    cr_assert_eq(number_at(ran.results, "cases/0/cores_wanted"), 2);
    ran = run_assay("run hazard/strict --variants plain,threaded --time 0.01");
    cr_assert_null(json_at(variant_at(ran, 0, 0), "warnings"));
    ASSERT_HAS(text_at(variant_at(ran, 0, 1), "warnings/0"), "its threads share one CPU");
    ASSERT_HAS(run_shell(ONE_CPU "cmd true true --time 0.01").out, "only one CPU is allowed");
}

Test(conditions, the_kernels_huge_page_mode_is_recorded) {
    const char *mode = text_at(run_assay("check test/sum").results, "context/huge_pages");
    cr_assert(!strcmp(mode, "always") || !strcmp(mode, "madvise") || !strcmp(mode, "never"));
}

Test(conditions, the_times_agree_with_the_ratios) {
    static const char *const runs[] = {"run test/sum --variants right,right,resident",
                                       "ablate test/switches --variants plain,plain:b=1:e=1"};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        outcome ran = run_assay(text_format("%s --time 0.01", runs[i]));
        for (size_t v = 1; v < 3; v++)
            cr_assert_float_eq(number_at(variant_at(ran, 0, v), "ns_per_unit") /
                                   number_at(variant_at(ran, 0, 0), "ns_per_unit") /
                                   number_at(variant_at(ran, 0, v), "ratio/value"),
                               1, 1e-6);
    }
}

Test(conditions, too_few_runs_give_no_verdict_and_a_lower_confidence) {
    outcome ran = run_shell("\"$ASSAY\" cmd 'sleep 0.05' true --time 0.01 --json r.json");
    json_t *second = variant_at(ran, 0, 1);
    cr_assert_str_eq(text_at(second, "verdict"), "unsure");
    cr_assert_lt(number_at(second, "ratio/confidence"), 0.99);
    cr_assert_gt(number_at(second, "settle_seconds"), 0);
    ASSERT_HAS(ran.out, " runs are too few");
    ASSERT_LACKS(ran.out, "99.9% interval");
}

Test(conditions, a_guard_runs_until_it_has_a_verdict_and_needs_something_to_compare) {
    outcome ran =
        run_shell("\"$ASSAY\" cmd true 'sleep 0.05' --time 0.01 --fail-if-slower --json r.json");
    cr_assert_null(json_at(variant_at(ran, 0, 1), "too_few_runs"));
    cr_assert_geq(number_at(variant_at(ran, 0, 1), "rounds"), 26);
    ran = run_assay("run test/sum --variants right,absent --time 0.01 --fail-if-slower");
    ASSERT_STATUS(ran, 2);
}
