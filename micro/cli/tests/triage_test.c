#include "base/check.h"
#include "testing/run.h"

USER_SUITE(triage);

static const char *found(outcome ran, const char *path) {
    return text_at(ran.results, text_format("triage/%s", path));
}

static outcome replay(outcome ran, const char *more) {
    return run_shell(text_format("%s %s", found(ran, "replay"), more));
}

Test(triage, what_does_not_fail_gives_0_and_says_what_was_tried) {
    outcome ran = run_assay("triage test/sum --variants right --time 0.5");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "iterations of the loop");
    cr_assert_str_eq(found(ran, "gate"), "pass");
    ran = run_assay("triage test/sum --variants absent");
    ASSERT_STATUS(ran, 2);
    cr_assert_str_eq(found(ran, "gate"), "skipped");
}

Test(triage, a_wrong_result_is_shrunk_and_replays) {
    outcome ran = run_assay("triage test/sum --variants late-wrong --time 300");
    ASSERT_STATUS(ran, 1);
    cr_assert_eq(number_at(ran.results, "triage/count"), 2);
    cr_assert_str_eq(found(ran, "params/count"), "1");
    cr_assert_str_eq(found(ran, "baseline"), "pass");
    ASSERT_HAS(ran.out, "5 of 5 runs failed");
    ran = replay(ran, "");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "the sum is wrong");
}

Test(triage, a_hang_shows_where_it_was) {
    outcome ran = run_assay("triage test/sum --variants hang --timeout 0.5 --time 0.01");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(found(ran, "reason"), "hung in the loop");
    ASSERT_HAS(ran.out, "misbehave at cases.c:");
}

Test(triage, under_runs_one_worker_with_no_limit) {
    const char *start = "\"$ASSAY\" check test/sum --load \"$FIXTURES/cases.so\" --under";
    outcome ran = run_shell(text_format(
        "%s 'env sh -c \"echo wrapped; exec \\\"\\$@\\\"\" sh' --variants right", start));
    ASSERT_STATUS(ran, 0);
    cr_assert_str_eq(ran.out, "wrapped\n");
    ran = run_shell(text_format("%s env --variants late-wrong --count 2", start));
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.err, "FAIL: the sum is wrong");
    ASSERT_STATUS(run_shell(text_format("%s no-such-program --variants right", start)), 2);
    ran = run_shell(text_format("%s env --variants right,wrong", start));
    ASSERT_HAS(ran.err, "one variant");
}

// ASan's malloc takes the place of any that is preloaded, and its runtime must come first.
#if !HAVE_ASAN

#define FAULTY "\"$FIXTURES/faulty_malloc.so\""

Test(triage, a_late_crash_clears_a_switch_that_only_delays_it) {
    outcome ran = run_assay("triage alloc/replace --time 300 --variants " FAULTY
                            ":FAULT=late-crash:DIRECT=1");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(found(ran, "reason"), "SIGSEGV");
    ASSERT_HAS(found(ran, "backtrace/0"), "malloc at faulty_malloc.c:");
    cr_assert_str_eq(found(ran, "switches/DIRECT"), "innocent");
    cr_assert_str_eq(found(ran, "switches/FAULT"), "untried");
    cr_assert_str_eq(found(ran, "baseline"), "pass");
    cr_assert_str_eq(found(ran, "params/slots"), "1");
    cr_assert_str_eq(found(ran, "params/max"), "1");
    double count = number_at(ran.results, "triage/count");
    cr_assert(count > 8900 && count < 9000, "%f", count);
    ASSERT_STATUS(replay(ran, text_format("--count %.0f; test $? = 0 || exit 9; %s", count - 1,
                                          found(ran, "replay"))),
                  1);
}

Test(triage, a_switch_is_blamed_and_gdb_sees_the_preloaded_crash) {
    outcome ran = run_assay("triage alloc/fixed --time 300 --env DIRECT=0,1 --variants " FAULTY
                            ":FAULT=direct-crash");
    cr_assert_str_eq(found(ran, "switches/DIRECT"), "matters");
    const char *line = text_format("%s", found(ran, "replay"));
    if (run_shell("gdb -q -batch -ex run true 2>&1 | grep -q 'exited normally'").status != 0)
        cr_skip("gdb is not installed, or may not trace here");
    ran = run_shell(text_format("%s --under 'gdb -q -batch -ex run -ex run -ex bt --args'", line));
    ASSERT_HAS(ran.out, "micro/testing/faulty_malloc.c:");
    ASSERT_HAS(ran.out, "serve_alone");
}

Test(triage, a_fault_that_the_loop_misses_is_found_by_its_clause) {
    outcome ran =
        run_assay("triage alloc/fixed --time 3 --timeout 100 --variants " FAULTY ":FAULT=calloc");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(found(ran, "reason"), "in clause 'calloc'");
    ran = replay(ran, "--under env");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.err, "is not zero");
}

static outcome triage_program(const char *fault, const char *more) {
    return run_shell(
        text_format("cp \"$FIXTURES/late_program\" bench; FAULT=%s \"$ASSAY\" triage --json r.json "
                    "--time 300 --cmd './bench {n} {size}' --set n=10000 --set size=256 %s",
                    fault, more));
}

Test(triage, a_program_is_shrunk_and_its_variables_are_judged) {
    outcome ran = triage_program("delayed", "--env FAST=0,1");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "FAST=1 ./bench 9000 100\n");
    ASSERT_HAS(ran.out, "about to fail");
    ASSERT_HAS(found(ran, "backtrace/0"), "take_a_bad_step at late_program.c:");
    cr_assert_str_eq(found(ran, "switches/FAST"), "innocent");
    cr_assert_str_eq(found(ran, "baseline"), "fail");
    ran = replay(ran, "--under env");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.err, "SIGSEGV");

    ran = triage_program("fast", "--env FAST=1,0 --env POOL=0,1");
    cr_assert_str_eq(found(ran, "switches/FAST"), "matters");
    cr_assert_str_eq(found(ran, "switches/POOL"), "innocent");
    ran = triage_program("either", "--env FAST=0,1 --env POOL=0,1");
    cr_assert(json_is_true(json_at(ran.results, "triage/passes_with_all_changed")));
    ran = triage_program("fast", "--env FAST=0");
    ASSERT_STATUS(ran, 0);
}

Test(triage, a_failure_that_comes_and_goes_misleads_nothing) {
    outcome ran = triage_program("flaky", "--env FAST=0,1");
    ASSERT_HAS(ran.out, "not always: 7 of 20");
    cr_assert_str_eq(found(ran, "params/n"), "9000");
    cr_assert_str_eq(found(ran, "switches/FAST"), "innocent");
}

Test(triage, a_crash_behind_a_shell_is_still_a_signal) {
    outcome ran = run_shell(
        "\"$ASSAY\" triage --json r.json --cmd '\"$FIXTURES/late_program\" 9000 100; exit'");
    ASSERT_HAS(found(ran, "reason"), "SIGSEGV");
    ASSERT_HAS(found(ran, "backtrace/0"), "take_a_bad_step");
}

#endif
