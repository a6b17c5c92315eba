// alloc/programs, as a user runs it. Scripts on the PATH stand in for programs wherever they can.
#include <signal.h>

#include "testing/run.h"

USER_SUITE(suite);

#define MINE "\"$EXAMPLES/malloc.so\""

static void stand_in(const char *name, const char *body) {
    const char *text = text_format("#!/bin/sh\n%s\n", body);
    write_scratch_file(name, text, strlen(text));
    ASSERT_STATUS(run_shell(text_format("chmod +x %s", name)), 0);
}

static outcome run_suite(const char *verb, const char *options) {
    return run_shell(text_format("PATH=$DIR:$PATH \"$ASSAY\" %s alloc/programs %s --json r.json",
                                 verb, options));
}

static void assert_gate(outcome ran, size_t place, size_t variant, const char *gate,
                        const char *words) {
    cr_assert_str_eq(text_at(variant_at(ran, place, variant), "gate"), gate, "%s", ran.out);
    ASSERT_HAS(text_at(variant_at(ran, place, variant), "reason"), words);
}

Test(suite, other_output_fails_even_in_the_baseline) {
    stand_in("z3", "grep -c malloc.so /proc/$$/maps | sed 's/^[1-9].*/preloaded/'");
    outcome ran = run_suite("run", "--set program=z3 --time 0.01 --variants " MINE ",system");
    ASSERT_STATUS(ran, 1);
    assert_gate(ran, 0, 0, "fail", "that of 'system': line 1 is 'preloaded', not '0'");
    cr_assert_null(json_at(variant_at(ran, 0, 0), "ns_per_unit"));
    assert_gate(ran, 0, 1, "pass", "");
    ran = run_shell(text_format("PATH=$DIR:$PATH; %s", text_at(variant_at(ran, 0, 0), "replay")));
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "line 1 is 'preloaded'");
}

Test(suite, only_a_threaded_program_may_print_in_any_order) {
    stand_in("z3", "shuf -i 1-50");
    stand_in("rg", "shuf -i 1-50; echo \"$*\" >\"$DIR/words\"");
    outcome ran = run_suite("check", "--set program=ripgrep,z3 --set threads=3 --variants system");
    assert_gate(ran, 0, 0, "pass", "");
    assert_gate(ran, 1, 0, "fail", "its output differs");
    ASSERT_HAS(run_shell("cat words").out, "-j 3\n");
}

Test(suite, a_missing_program_is_skipped_with_its_package) {
    outcome ran =
        run_shell("PATH=$DIR \"$ASSAY\" run alloc/programs --set program=ripgrep,held-out "
                  "--set threads=1,4 --json r.json");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "nothing was measured");
    assert_gate(ran, 0, 0, "skipped", "rg is not installed; install the package ripgrep");
    text_list seen = {0};
    for (size_t i = 0; i < json_array_size(json_at(ran.results, "cases")); i++) {
        json_t *entry = json_array_get(json_at(ran.results, "cases"), i);
        text_list_add(&seen, text_format("%s%s %.0f", text_at(entry, "params/program"),
                                         json_at(entry, "held_out") ? "*" : "",
                                         json_number_value(json_at(entry, "params/threads"))));
    }
    cr_assert_str_eq(text_join(&seen, ","), "ripgrep 1,ripgrep 4,perl* 0,jq* 0,z3* 0");
}

Test(suite, a_program_that_cannot_judge_an_allocator_is_skipped) {
    stand_in("z3", "echo too old >&2; exit 1");
    ASSERT_STATUS(run_shell("echo 'int main(){}' | cc -static -x c - -o jq"), 0);
    outcome ran = run_suite("check", "--set program=z3,jq --variants " MINE);
    assert_gate(ran, 0, 0, "skipped",
                "the C library's allocator: it exited with status 1: too old");
    assert_gate(ran, 1, 0, "skipped", "has a malloc of its own");
    ran = run_suite("check", "--variants \"$EXAMPLES/case.so\"");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "does not export malloc");
}

Test(suite, it_runs_only_when_it_is_named) {
    ASSERT_HAS(run_shell("\"$ASSAY\" list alloc").out, "alloc/programs");
    ASSERT_HAS(run_shell("\"$ASSAY\" check alloc --set program=z3").err, "parameter 'program'");
    ASSERT_HAS(run_shell("\"$ASSAY\" check --set program=z3").err, "parameter 'program'");
    const char *listed = run_shell("\"$ASSAY\" list default,alloc/programs").out;
    ASSERT_HAS(listed, "alloc/fixed");
    ASSERT_HAS(listed, "alloc/programs");
    ASSERT_LACKS(listed, "alloc/replay");
}

Test(suite, inputs_follow_the_seed_and_the_scale) {
    stand_in("z3", "cat \"$1\"");
    static const char *const options[] = {"", "", "--seed 7", "--set scale=2"};
    text_list digests = {0};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        outcome ran =
            run_suite("check", text_format("--set program=z3 --variants system %s", options[i]));
        ASSERT_STATUS(ran, 0);
        const char *digest = text_format("%s", text_at(variant_at(ran, 0, 0), "digest"));
        cr_assert_eq(text_list_add_new(&digests, digest), i != 1, "%s", options[i]);
    }
}

Test(suite, a_quick_run_has_means_and_says_that_it_has_no_verdict) {
    stand_in("z3", "sleep 0.02; echo sat");
    stand_in("g++", "sleep 0.02; echo ret");
    outcome ran =
        run_suite("run", "--set program=g++,z3 --quick --time 0.001 --variants system," MINE);
    ASSERT_STATUS(ran, 0);
    cr_assert(json_is_true(json_at(variant_at(ran, 1, 1), "too_few_runs")));
    cr_assert_gt(number_at(variant_at(ran, 1, 1), "peak_bytes"), 0);
    ASSERT_HAS(ran.out, "On 2 real programs ");
    ASSERT_HAS(ran.out, "This order may be chance");
}

// What follows runs the real programs, and little more of assay's own code.
#if !HAVE_ASAN

// Lua calls only realloc.
static const char DOOMED[] =
    "#include <stdlib.h>\n"
    "void *__libc_realloc(void *, size_t);\n"
    "static _Atomic int calls;\n"
    "void *realloc(void *block, size_t size) {\n"
    "    return ++calls == 20000 ? _Exit(77), NULL : __libc_realloc(block, size);\n"
    "}\n"
    "void *malloc(size_t size) { return realloc(NULL, size); }\n";

Test(suite, every_program_passes_on_slab_and_really_calls_the_preload) {
    write_scratch_file("doomed.c", DOOMED, strlen(DOOMED));
    ASSERT_STATUS(run_shell("cc -shared -fPIC -fno-builtin doomed.c -o 'doomed one.so'"), 0);
    outcome ran = run_suite("check", "--variants 'slab,./doomed one.so'");
    cr_assert_eq(json_array_size(json_at(ran.results, "cases")), 9, "%s", ran.err);
    const char *missing = NULL;
    for (size_t i = 0; i < 9; i++) {
        if (strstr(text_at(variant_at(ran, i, 0), "reason"), "is not installed")) {
            missing = text_at(variant_at(ran, i, 0), "reason");
            continue;
        }
        assert_gate(ran, i, 0, "pass", "");
        cr_assert_null(json_at(variant_at(ran, i, 0), "warnings"), "%s", ran.out);
        // g++ gives a status of its own for its compiler's.
        assert_gate(ran, i, 1, "fail", i == 0 ? "exited with status" : "exited with status 77");
    }
    if (missing)
        cr_skip_test("%s", missing);
}

// The real server, which notes its process id and has the loader log what it binds.
static void watch_redis(void) {
    outcome ran = run_shell("command -v redis-cli >/dev/null && command -v redis-server");
    if (ran.status != 0)
        cr_skip_test("Redis is not installed");
    stand_in("redis-server",
             text_format("echo $$ >>\"$DIR/pids\"\n"
                         "LD_DEBUG=bindings LD_DEBUG_OUTPUT=$DIR/bound exec %s \"$@\"",
                         text_split(ran.out, '\n').items[0]));
}

// A process that has lost its parent may stay a zombie, and takes a moment to die.
static void assert_no_server_is_left(void) {
    ASSERT_STATUS(run_shell("test -s pids || exit; for try in $(seq 200); do "
                            "ps -o stat= -p $(paste -sd, pids) | grep -qv Z || exit 0; sleep 0.05; "
                            "done; kill $(cat pids); exit 1"),
                  0);
}

Test(suite, the_variant_serves_redis_and_not_its_client) {
    watch_redis();
    stand_in("redis-cli", "echo \"[$LD_PRELOAD]\" >>\"$DIR/preloads\"\n"
                          "PATH=${PATH#*:} exec redis-cli \"$@\"");
    ASSERT_STATUS(run_suite("check", "--set program=redis --variants slab"), 0);
    cr_assert_str_eq(run_shell("sort -u preloads").out, "[]\n");
    // The first run is the one on the C library's allocator.
    outcome ran = run_shell("for pid in $(cat pids); do sed -n "
                            "'s|.*file [^ ]*redis-server .* to .*/\\(.*\\) \\[.*`malloc.$|\\1|p' "
                            "bound.$pid; done");
    cr_assert_str_eq(ran.out, "libc.so.6\nlibslab.so\n");
    assert_no_server_is_left();
}

Test(suite, the_server_ends_when_its_client_fails) {
    watch_redis();
    stand_in("redis-cli", "[ \"$3\" = ping ]");
    assert_gate(run_suite("check", "--set program=redis --variants system"), 0, 0, "skipped",
                "does not run here");
    assert_no_server_is_left();
}

Test(suite, the_server_ends_with_assay) {
    watch_redis();
    stand_in("redis-cli",
             "[ \"$3\" = ping ] && exit; kill -$SIGNAL $(cat \"$DIR/assay\"); sleep 1");
    static const int signals[] = {SIGTERM, SIGKILL};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        outcome ran = run_shell(text_format(
            "rm -f pids; mkdir tmp%zu; TMPDIR=$DIR/tmp%zu SIGNAL=%d PATH=$DIR:$PATH sh -c 'echo $$ "
            ">assay; exec \"$ASSAY\" check alloc/programs --set program=redis'",
            i, i, signals[i]));
        ASSERT_STATUS(ran, 128 + signals[i]);
        assert_no_server_is_left();
    }
    cr_assert_str_empty(run_shell("ls tmp0").out);
}

#endif
