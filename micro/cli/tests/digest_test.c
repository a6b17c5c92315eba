// Variants that pass their own checks must still agree with each other.
#include "testing/run.h"

USER_SUITE(digests);

Test(digests, a_variant_with_another_digest_gets_no_time) {
    outcome ran = run_assay("run hazard/strict --variants plain,other,plain --time 0.01");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(text_at(variant_at(ran, 0, 1), "reason"), "differs from that of 'plain'");
    cr_assert_null(json_at(variant_at(ran, 0, 1), "ns_per_unit"));
    cr_assert(json_at(variant_at(ran, 0, 2), "ratio"));
    ran = run_shell(text_format("%s", text_at(variant_at(ran, 0, 1), "replay")));
    ASSERT_STATUS(ran, 1);
}

Test(digests, so_does_another_build) {
    outcome ran = run_shell("cp \"$FIXTURES/cases.so\" a.so; \"$ASSAY\" check hazard/strict "
                            "--variants ./a.so,./a.so:HAZARD_FLAVOUR=1");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "the digest is 0000000000000002, not 0000000000000001");
}

Test(digests, a_case_may_declare_that_outputs_differ) {
    outcome ran = run_assay("run hazard/lenient --variants plain,other --time 0.01");
    ASSERT_STATUS(ran, 0);
    cr_assert(json_at(variant_at(ran, 0, 1), "ratio"));
}

Test(digests, an_ablation_holds_every_stage_to_the_first_digest) {
    outcome ran =
        run_assay("ablate hazard/strict --variants plain,plain:other=1:idle=1 --time 0.05");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "other fails the gate when it is added alone");
    cr_assert_str_eq(text_at(variant_at(ran, 1, 0), "gate"), "fail");
}

Test(digests, triage_finds_the_switch_that_changes_the_output) {
    outcome ran = run_assay("triage hazard/strict --variants plain:other=1 --time 1");
    ASSERT_STATUS(ran, 1);
    cr_assert_str_eq(text_at(ran.results, "triage/switches/other"), "matters");
    ran = run_shell(text_format("%s", text_at(ran.results, "triage/replay")));
    ASSERT_STATUS(ran, 1);
}

static outcome compare_runs(const char *name, const char *more) {
    const char *run = text_format(
        "\"$ASSAY\" run %s --variants plain --load \"$FIXTURES/cases.so\" --time 0.01", name);
    return run_shell(
        text_format("%1$s --json old.json && HAZARD_FLAVOUR=1 %1$s %2$s --json new.json "
                    "&& \"$ASSAY\" compare old.json new.json --threshold 10000",
                    run, more));
}

Test(digests, compare_fails_a_changed_output_of_the_same_input) {
    outcome ran = compare_runs("hazard/strict", "");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "its output has changed");
    ASSERT_HAS(ran.out, "HAZARD_FLAVOUR=1 now");
    ran = compare_runs("hazard/strict", "--seed 1");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "Outputs are not compared");
    ran = compare_runs("hazard/lenient", "");
    ASSERT_STATUS(ran, 0);
}

Test(digests, compare_does_the_same_for_whole_programs) {
    const char *run = "\"$ASSAY\" cmd 'cat f -' 'cat f -' --time 0.01 --input in --json";
    outcome ran =
        run_shell(text_format("echo 1 >f; echo 1 >in; %1$s a.json && echo 2 >f && %1$s b.json "
                              "&& \"$ASSAY\" compare a.json b.json",
                              run));
    ASSERT_STATUS(ran, 1);
    ran = run_shell(text_format(
        "echo 2 >in; %s c.json && \"$ASSAY\" compare b.json c.json --threshold 10000", run));
    ASSERT_STATUS(ran, 0);
}
