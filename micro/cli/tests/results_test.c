// The result file, and that no measurement is lost.
#include "testing/run.h"

USER_SUITE(results);

Test(results, hold_the_fixed_fields) {
    outcome ran =
        run_assay("run test/sum --variants right,resident --set count=010 --seed 7 --time 0.01");
    ASSERT_STATUS(ran, 0);
    int schema, complete, seed, count;
    const char *name, *unit, *text;
    json_t *any;
    double ns, value, low, high, phase;
    cr_assert_eq(json_unpack(ran.results, "{si sb s{so so ss sn ss ss si} s[{ss ss s{si}}]}",
                             "schema", &schema, "complete", &complete, "context", "commit", &any,
                             "dirty", &any, "cpu", &text, "gpu", "compiler", &text, "flags", &text,
                             "seed", &seed, "cases", "name", &name, "unit", &unit, "params",
                             "count", &count),
                 0);
    cr_assert(schema == 1 && complete && seed == 7 && count == 10 && !strcmp(name, "test/sum") &&
              !strcmp(unit, "sum"));
    cr_assert_eq(json_unpack(variant_at(ran, 0, 1), "{sf s{sf sf sf} s{sf}}", "ns_per_unit", &ns,
                             "ratio", "value", &value, "low", &low, "high", &high, "phases",
                             "adding", &phase),
                 0);
    cr_assert(ns > 0 && low <= value && value <= high && phase == 5);
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "digest"), "0000000000000037");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "workers"), "fresh");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 1), "workers"), "resident");
    cr_assert_null(json_object_get(variant_at(ran, 0, 0), "ratio"));
    cr_assert_null(strchr(ran.out, '\033'));
}

Test(results, hash_what_was_measured) {
    const char *expected =
        run_shell("sha256sum \"$ASSAY\" \"$FIXTURES/cases.so\" | cut -c1-64").out;
    json_t *binaries = json_object_get(variant_at(run_assay("check test/sum"), 0, 0), "binaries");
    cr_assert_str_eq(text_format("%s\n%s\n", text_at(json_array_get(binaries, 0), "sha256"),
                                 text_at(json_array_get(binaries, 1), "sha256")),
                     expected);
}

static void assert_first_case_survives(const char *variant, int exit_status) {
    outcome ran =
        run_assay(text_format("run test/sum --variants %s --set count=1,2,3 --time 0.01", variant));
    ASSERT_STATUS(ran, exit_status);
    cr_assert(json_is_false(json_object_get(ran.results, "complete")));
    cr_assert_eq(json_array_size(json_object_get(ran.results, "cases")), 1);
    cr_assert(json_object_get(variant_at(ran, 0, 0), "ns_per_unit"));
    ASSERT_HAS(ran.out, "count=1");
}

Test(results, survive_ctrl_c) {
    assert_first_case_survives("interrupt", 130);
}

Test(results, survive_a_kill) {
    assert_first_case_survives("murder", 137);
}

Test(results, survive_a_closed_pipe) {
    outcome ran = run_shell("\"$ASSAY\" check test/sum --load \"$FIXTURES/cases.so\" --set "
                            "count=1,2,3 --json r.json | true");
    cr_assert(json_is_true(json_object_get(ran.results, "complete")));
}

Test(results, can_go_to_stdout_alone) {
    outcome ran =
        run_shell("\"$ASSAY\" check test/sum --load \"$FIXTURES/cases.so\" --json - >r.json");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "gate"), "pass");
}

Test(results, keep_what_a_variant_prints_as_text) {
    outcome ran = run_assay("check test/sum --variants chatty");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "output"), "no newline, and \033[2J\\xff");
    cr_assert_null(strstr(ran.out, "no newline"));
    ran = run_assay("check test/sum --variants chatty --verbose");
    ASSERT_HAS(ran.out, "| no newline, and \\x1b[2J\\xff");
}

// Valgrind cannot run a program under ASan.
#if !HAVE_ASAN
static double instructions_for(int count) {
    outcome ran = run_assay(text_format("cachegrind test/sum --set count=%d --out raw", count));
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "simulated counts, not time");
    return json_real_value(
        json_object_get(json_object_get(variant_at(ran, 0, 0), "counts"), "instructions"));
}

Test(results, simulated_counts_cover_the_loop_alone_and_repeat) {
    double once = instructions_for(1000);
    cr_assert(once > 4000 && once < 16000, "%f", once);
    cr_assert_float_eq(instructions_for(1000) / once, 1, 1e-4);
    cr_assert_float_eq(instructions_for(2000) / once, 2, 0.01);
}
#endif
