// What is not shown to be right gets no time.
#include "testing/run.h"

USER_SUITE(gate);

static void assert_refused_a_time(const char *name, const char *words) {
    outcome ran = run_assay(
        text_format("run test/sum --time 0.01 --timeout 3 --variants %s,right,right", name));
    ASSERT_STATUS(ran, 1);
    json_t *refused = variant_at(ran, 0, 0);
    cr_assert_str_eq(text_at(refused, "gate"), "fail");
    ASSERT_HAS(text_at(refused, "reason"), words);
    static const char *const figures[] = {"ns_per_unit", "ratio", "verdict", "phases", "samples"};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        cr_assert_null(json_object_get(refused, figures[i]));
    cr_assert_str_eq(text_at(variant_at(ran, 0, 1), "verdict"), "baseline");
    cr_assert(json_object_get(variant_at(ran, 0, 2), "ratio"));

    outcome replayed = run_shell(text_format("%s", text_at(refused, "replay")));
    ASSERT_STATUS(replayed, 1);
    ASSERT_HAS(replayed.out, words);
}

Test(gate, a_wrong_variant_is_refused) {
    assert_refused_a_time("wrong", "the sum is wrong");
}

// ASan turns the fault into an abort of its own.
Test(gate, a_crashing_variant_is_refused) {
    assert_refused_a_time("crash", "in the loop, after phase 'adding'");
    outcome ran = run_assay("check test/sum --variants crash");
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "reason"),
               HAVE_ASAN ? "crashed with SIGABRT" : "crashed with SIGSEGV");
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "output"), "last words");
}

Test(gate, a_hanging_variant_is_refused) {
    assert_refused_a_time("hang", "hung in the loop");
}

Test(gate, one_that_prints_without_end_is_refused) {
    outcome ran = run_assay("check test/sum --variants flood --timeout 2");
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "reason"), "hung");
    cr_assert_gt(json_integer_value(json_object_get(variant_at(ran, 0, 0), "output_dropped")), 0);
}

Test(gate, one_that_exits_quietly_is_refused) {
    assert_refused_a_time("exit", "exited with status 0");
}

Test(gate, faults_that_show_only_during_timing_are_refused) {
    assert_refused_a_time("late-wrong", "during timing: the sum is wrong");
    assert_refused_a_time("late-crash", "during timing: crashed");
}

Test(gate, a_skip_is_neither_a_pass_nor_a_failure) {
    outcome ran = run_assay("run test/sum --variants absent");
    ASSERT_STATUS(ran, 2);
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "gate"), "skipped");
    cr_assert_null(json_object_get(variant_at(ran, 0, 0), "ns_per_unit"));
    ASSERT_HAS(ran.out, "skipped: this machine has no abacus");
    ASSERT_HAS(ran.out, "0 passed, 0 failed, 1 skipped");
}

Test(gate, the_prover_passes_and_cuda_without_its_module_is_skipped) {
    outcome ran = run_shell("cp \"$ASSAY\" \"$ASSAY-worker\" . && ./assay check 'prover/[mn]*' "
                            "--set log_n=6 --json r.json");
    ASSERT_STATUS(ran, 0);
    for (size_t i = 0; i < 2; i++) {
        cr_assert_str_eq(text_at(variant_at(ran, i, 0), "gate"), "pass");
        ASSERT_HAS(text_at(variant_at(ran, i, 1), "reason"), "not built");
    }
}

Test(gate, a_foreign_cuda_module_is_refused) {
    outcome ran = run_shell(
        "cp \"$ASSAY\" \"$ASSAY-worker\" . && cp \"$FIXTURES/cases.so\" libassay-cuda.so && "
        "./assay check prover/ntt --variants cuda");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "is not assay's CUDA module");
}
