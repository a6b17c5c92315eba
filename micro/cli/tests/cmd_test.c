#include "base/check.h"
#include "testing/run.h"

USER_SUITE(cmd);

static outcome cmd(const char *arguments) {
    return run_shell(text_format(
        "mkdir -p tmp; TMPDIR=$DIR/tmp \"$ASSAY\" cmd --time 0.01 --json r.json %s", arguments));
}

static void assert_second_fails(const char *arguments, const char *words) {
    outcome ran = cmd(arguments);
    ASSERT_STATUS(ran, 1);
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "verdict"), "baseline");
    ASSERT_HAS(text_at(variant_at(ran, 0, 1), "reason"), words);
    cr_assert_null(json_at(variant_at(ran, 0, 1), "ns_per_unit"));
}

Test(cmd, measures_time_cpu_and_memory_and_leaves_nothing_behind) {
    outcome ran = cmd("true 'sleep 0.03; dd if=/dev/zero of=/dev/null bs=32M count=1 status=none' "
                      "--fail-if-slower --time 1");
    json_t *second = variant_at(ran, 0, 1);
    ASSERT_STATUS(ran, strcmp(text_at(second, "verdict"), "slower") == 0 ? 3 : 0);
    cr_assert_str_eq(text_at(ran.results, "cases/0/name"), "cmd");
    cr_assert_gt(number_at(second, "ratio/value"), 1);
    cr_assert_gt(number_at(second, "ns_per_unit"), 3e7);
    cr_assert_gt(number_at(second, "cpu_ns_per_unit"), 0);
    cr_assert_gt(number_at(second, "peak_bytes"), 32 << 20);
    // What ASan's runtime touches on the way to the exec cannot be told from the program's own.
    cr_assert(HAVE_ASAN || number_at(variant_at(ran, 0, 0), "peak_bytes") < 8 << 20);
    cr_assert(json_is_true(json_at(second, "separate_build")));
    ASSERT_HAS(ran.out, "it prints nothing");
    cr_assert_str_empty(run_shell("ls tmp").out);
}

Test(cmd, the_gate_is_the_exit_status_and_equal_output) {
    assert_second_fails("'echo 1' 'echo 1; exit 4'", "exited with status 4");
    assert_second_fails("'echo 1' no-such-program", "exited with status 127");
    assert_second_fails("'seq 3' 'seq 2; echo 4'", "line 3 is '4', not '3'");
    assert_second_fails("'seq 3' 'seq 2'", "line 3 is missing, not '3'");
    assert_second_fails("'echo 1' 'printf 1'", "with no newline");
    assert_second_fails("true 'sleep 60' --timeout 3", "did not end in 3 s");
}

Test(cmd, every_timed_run_is_checked) {
    assert_second_fails("true 'echo >>runs; [ $(wc -l <runs) -ne 6 ] || echo oops'",
                        "in a later run: its output differs");
}

Test(cmd, check_replaces_equal_output) {
    outcome ran = cmd("'seq 3' 'seq 3 | tac' --check 'grep -q 2 && test -s \"$ASSAY_OUTPUT\"'");
    ASSERT_STATUS(ran, 0);
    assert_second_fails("'seq 3' 'seq 1' --check 'grep -q 2'", "--check exited with status 1");
}

Test(cmd, prepare_precedes_every_run_and_warm_ups_are_not_timed) {
    outcome ran = cmd("'rm token; echo >>runs' 'rm token' --prepare 'touch token' --warmup 7");
    ASSERT_STATUS(ran, 0);
    const char *expected = text_format("%.0f\n", 1 + 7 + number_at(variant_at(ran, 0, 0), "units"));
    cr_assert_str_eq(run_shell("wc -l <runs").out, expected);
}

Test(cmd, phases_come_from_both_streams_and_are_not_compared) {
    outcome ran = cmd("'echo fft took 2 ms; echo 42; echo msm took 1s >&2' 'echo 42; echo fft took "
                      "3 ms; echo fft took 4 ms' "
                      "--phase '^(\\w+) took'");
    ASSERT_STATUS(ran, 0);
    cr_assert_eq(number_at(variant_at(ran, 0, 0), "phases/fft"), 2e6);
    cr_assert_eq(number_at(variant_at(ran, 0, 0), "phases/msm"), 1e9);
    cr_assert_eq(number_at(variant_at(ran, 0, 1), "phases/fft"), 7e6);
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "digest"),
                     text_at(variant_at(ran, 0, 1), "digest"));

    ran = cmd("'echo a took 1 s' 'echo a took 1 s' --phase took --phase tok");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "--phase 'tok' matches no line");
}

Test(cmd, ctrl_c_ends_the_program_and_leaves_nothing_behind) {
    outcome ran = cmd("true 'kill -INT $PPID; sleep 600'");
    ASSERT_STATUS(ran, 130);
    cr_assert(json_is_false(json_at(ran.results, "complete")));
    cr_assert_str_empty(run_shell("ls tmp").out);
}

// The program reports its build as a phase, so a run of the wrong one would show.
static outcome ablate_builds(const char *folder) {
    outcome ran = cmd(
        text_format("'sh %s/prog' --ablate A=1,2 --ablate B=,5 --phase '^(\\w+) took' --warmup 0 "
                    "--build 'echo \"echo build took $A${B-0} ns\" >%s/prog; echo >>builds'",
                    folder, folder));
    ASSERT_STATUS(ran, 0);
    static const double builds[] = {10, 25, 20, 15};
    for (size_t i = 0; i < COUNT_OF(builds); i++)
        cr_assert_eq(number_at(variant_at(ran, 0, i), "phases/build"), builds[i]);
    cr_assert_eq(json_array_size(json_at(ran.results, "ablation/switches")), 2);
    return ran;
}

Test(cmd, each_combination_is_built_once_into_its_own_folder) {
    ablate_builds("$ASSAY_BUILD_DIR");
    cr_assert_str_eq(run_shell("wc -l <builds").out, "4\n");
}

Test(cmd, a_build_in_place_is_redone_for_every_turn) {
    ASSERT_HAS(ablate_builds(".").err, "each build replaces the last");
}

Test(cmd, a_variable_that_changes_the_output_or_breaks_the_build_fails) {
    outcome ran = cmd("'echo $B' --ablate A,B");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "B fails the gate when it is added alone");
    cr_assert_str_eq(text_at(variant_at(ran, 1, 0), "gate"), "fail");
    ran = cmd("true --ablate A --build '[ $A = 0 ] || { echo no rule; false; }'");
    ASSERT_HAS(text_at(variant_at(ran, 0, 1), "reason"), "--build exited with status 1");
    ASSERT_HAS(ran.out, "| no rule");
}

// Valgrind is slow to start, so one flavour does this.
#if !CHECKED
Test(cmd, cachegrind_covers_the_children) {
    outcome ran =
        cmd("'seq 1 | cat >/dev/null' 'seq 300000 | cat >/dev/null' --cachegrind --out raw");
    ASSERT_STATUS(ran, 0);
    cr_assert_gt(number_at(variant_at(ran, 0, 1), "counts/instructions"),
                 number_at(variant_at(ran, 0, 0), "counts/instructions") + 3e6);
}

Test(cmd, cachegrind_takes_no_line_of_a_command_for_counts) {
    outcome ran = cmd("': \"\n1 1000000000\"' ': \"\nx 1000000000\"' --cachegrind --out raw");
    ASSERT_STATUS(ran, 0);
    cr_assert_float_eq(number_at(variant_at(ran, 0, 0), "counts/instructions"),
                       number_at(variant_at(ran, 0, 1), "counts/instructions"), 1e4);
    cr_assert_str_eq(run_shell("cat raw/*.out | grep -c '^cmd: .* 1000000000\"$'").out, "2\n");
}
#endif
