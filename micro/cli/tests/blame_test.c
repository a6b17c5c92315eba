// A gate fails only for the variant's own fault, and a run that shows nothing is no success.
#include "testing/run.h"

USER_SUITE(blame);

#define LOADED " --load \"$FIXTURES/cases.so\" --json r.json"

static void assert_skipped(outcome ran, const char *words) {
    ASSERT_STATUS(ran, 2);
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "gate"), "skipped");
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "reason"), words);
    ASSERT_HAS(ran.err, "nothing was");
}

static void assert_refused(outcome ran, const char *words) {
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, words);
    ASSERT_LACKS(ran.out, "FAIL");
}

Test(blame, a_stopped_and_continued_worker_has_not_hung) {
    outcome ran = run_assay("check hazard/strict --variants paused --timeout 2");
    ASSERT_STATUS(ran, 0);
}

Test(blame, a_stopped_and_continued_program_is_run_again) {
    outcome ran = run_shell(
        "\"$ASSAY\" cmd true 'echo >>runs; [ $(wc -l <runs) != 3 ] || { kill -STOP $PPID; sleep 3; "
        "kill -CONT $PPID; sleep 0.2; }' --warmup 0 --timeout 2 --time 0.01 --json r.json");
    ASSERT_STATUS(ran, 0);
    json_t *second = variant_at(ran, 0, 1);
    const char *runs = text_format("%.0f\n", 2 + number_at(second, "units"));
    cr_assert_str_eq(run_shell("wc -l <runs").out, runs);
}

Test(blame, a_slow_step_that_reports_progress_has_not_hung) {
    outcome ran = run_assay("check hazard/strict --variants slow --timeout 2");
    ASSERT_STATUS(ran, 0);
}

Test(blame, memory_that_the_machine_lacks_is_a_skip) {
    assert_skipped(run_assay("run hazard/strict --variants huge"), "MiB are free");
}

#if !HAVE_ASAN
Test(blame, so_is_null_under_a_limit) {
    assert_skipped(
        run_shell("ulimit -v 500000; \"$ASSAY\" check hazard/strict --variants greedy" LOADED),
        "ran out of memory under `ulimit -v`");
    outcome ran = run_shell("ulimit -v 500000; \"$ASSAY\" check test/sum --variants crash" LOADED);
    ASSERT_STATUS(ran, 1);
    assert_refused(run_shell("ulimit -v 500000; \"$ASSAY\" cmd true 'dd if=/dev/zero of=/dev/null "
                             "bs=1G count=1'"),
                   "ran out of memory under `ulimit -v`");
}
#endif

Test(blame, a_limit_on_files_is_no_fault_of_a_program) {
    assert_refused(run_shell("ulimit -f 100; \"$ASSAY\" cmd 'seq 100000' 'seq 100000'"),
                   "ulimit -f");
}

Test(blame, nor_is_a_full_disk) {
    const char *in_small_tmp = "mkdir -p tmp; TMPDIR=$DIR/tmp unshare -rm sh -c 'mount -t tmpfs -o "
                               "size=1m none tmp && exec \"$@\"' -";
    assert_refused(run_shell("\"$ASSAY\" cmd true 'cp /bin/sh /dev/full'"), "room on the disk");
    if (run_shell(text_format("%s true", in_small_tmp)).status != 0)
        cr_skip_test("this user cannot mount a small file system");
    // The second hides its error, so only the disk shows that the output was cut.
    static const char *const commands[] = {"seq 1000000", "seq 1000000 2>/dev/null; true"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_refused(
            run_shell(text_format("%1$s \"$ASSAY\" cmd '%2$s' '%2$s'", in_small_tmp, commands[i])),
            "room on the disk");
}

Test(blame, a_run_that_shows_nothing_is_no_success) {
    static const char *const commands[] = {"check", "run", "calibrate"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_skipped(run_assay(text_format("%s test/sum --variants absent", commands[i])),
                       "abacus");
    outcome ran = run_assay("triage test/sum --variants absent");
    ASSERT_STATUS(ran, 2);
    ran = run_assay("run test/sum --variants absent,right --time 0.01");
    ASSERT_STATUS(ran, 0);
}
