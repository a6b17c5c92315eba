// What goes into and comes out of a whole program, and what it leaves behind.
#include "base/rng.h"
#include "testing/run.h"

USER_SUITE(cmd_streams);

#define CMD "\"$ASSAY\" cmd --time 0.01 --warmup 0 --json r.json "

static void assert_refused(const char *command, const char *words) {
    outcome ran = run_shell(command);
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, words);
    ASSERT_LACKS(ran.out, "FAIL");
}

// ASan cannot run under the limit.
#if !HAVE_ASAN
Test(cmd_streams, an_output_larger_than_memory_is_compared) {
    outcome ran = run_shell("ulimit -v 60000; " CMD "'head -c 70000000 /dev/zero' true "
                            "'head -c 69999999 /dev/zero; printf x' --phase '^never'");
    ASSERT_HAS(ran.err, "matches no line");
    ran = run_shell("ulimit -v 60000; " CMD "'head -c 70000000 /dev/zero' true "
                    "'head -c 69999999 /dev/zero; printf x'");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(text_at(variant_at(ran, 0, 1), "reason"), "line 1 is missing");
    ASSERT_HAS(text_at(variant_at(ran, 0, 2), "reason"), "\\x00x' with no newline");
}
#endif

Test(cmd_streams, phases_are_left_out_wherever_the_buffers_end) {
    rng generator = rng_stream(1, 0);
    text_list plain = {0}, with_phases = {0};
    size_t phases = 0;
    for (int i = 0; i < 400; i++) {
        int length = (int)rng_below(&generator, i % 100 == 50 ? 200000 : 2000);
        text_list_add(&plain, text_format("%0*d\n", length, i));
        text_list_add(&with_phases, plain.items[i]);
        for (uint32_t more = rng_below(&generator, 30); more > 0; more--, phases++)
            text_list_add(&with_phases, "step took 1 ns\n");
    }
    const char *texts[] = {text_join(&with_phases, ""), text_join(&plain, "")};
    write_scratch_file("a", texts[0], strlen(texts[0]));
    write_scratch_file("b", texts[1], strlen(texts[1]));
    outcome ran = run_shell(CMD "'cat a' 'cat b' 'sed 399s/8$/x/ b' --phase '^(step) took'");
    ASSERT_STATUS(ran, 1);
    cr_assert_eq(number_at(variant_at(ran, 0, 0), "phases/step"), (double)phases);
    cr_assert_str_eq(text_at(variant_at(ran, 0, 1), "gate"), "pass");
    ASSERT_HAS(text_at(variant_at(ran, 0, 2), "reason"), "39x', not '");
    ASSERT_HAS(text_at(variant_at(ran, 0, 2), "reason"), "line 399 is");
}

Test(cmd_streams, output_without_end_is_stopped_at_the_limit) {
    assert_refused(CMD "yes true --stream-limit 4", "more than 4 MiB to stdout");
    assert_refused(CMD "true 'yes >&2' --stream-limit 4", "more than 4 MiB to stderr");
    assert_refused(CMD "true true --prepare yes --stream-limit 4", "in --prepare printed more");
    assert_refused("yes | " CMD "cat cat --stream-limit 4", "the piped input is over 4 MiB");
    outcome ran = run_shell(CMD "'echo y' yes --stream-limit 4");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "line 2 is 'y', not missing");
}

Test(cmd_streams, work_left_running_is_timed_to_its_end) {
    outcome ran = run_shell(CMD "true 'sleep 0.1 &' 'setsid sleep 0.1 >/dev/null 2>&1 &' "
                                "'(sleep 0.05; sleep 0.05 &) &'");
    ASSERT_STATUS(ran, 0);
    for (size_t i = 1; i < 4; i++) {
        cr_assert_geq(number_at(variant_at(ran, 0, i), "median_ns_per_unit"), 1e8);
        ASSERT_HAS(text_at(variant_at(ran, 0, i), "warnings/0"), "running, so its time lasts");
    }
    ran = run_shell(CMD "'echo ok' '(sleep 0.1; echo late) & echo ok'");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "line 2 is 'late'");
}

Test(cmd_streams, a_server_that_is_left_fails_and_is_killed) {
    outcome ran = run_shell(CMD "true 'setsid sleep 600 & echo $! >pid'; s=$?; "
                                "! kill -0 $(cat pid) && exit $s");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(text_at(variant_at(ran, 0, 1), "reason"), "left 'sleep' running");
}

Test(cmd_streams, children_of_the_shell_that_became_assay_are_left_alone) {
    outcome ran =
        run_shell("sh -c 'sleep 600 & echo $! >pid; exec " CMD "true true' && kill $(cat pid)");
    ASSERT_STATUS(ran, 0);
    ASSERT_LACKS(ran.out, "running");
}

Test(cmd_streams, every_run_gets_the_input) {
    static const char *const forms[] = {
        "seq 3 | %s",    "(sleep 0.5; seq 3) | %s", "%s <in",
        "%s --input in", "seq 3 | %s --input -",    "{ read -r first; %s; } <longer"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        const char *mark = strstr(forms[i], "%s");
        outcome ran =
            run_shell(text_format("seq 3 >in; seq 0 3 >longer; %.*s" CMD "'seq 3' cat tac%s",
                                  (int)(mark - forms[i]), forms[i], mark + 2));
        ASSERT_STATUS(ran, 1);
        cr_assert(json_at(variant_at(ran, 0, 1), "ratio"), "%s: %s", forms[i], ran.out);
        ASSERT_HAS(text_at(variant_at(ran, 0, 2), "reason"), "line 1 is '3', not '1'");
    }
    outcome ran = run_shell(CMD "cat tac <in");
    ran = run_shell(text_format("%s", text_at(variant_at(ran, 0, 1), "replay")));
    ASSERT_STATUS(ran, 1);
    assert_refused(CMD "cat cat --input absent", "cannot read absent");
    ran = run_shell("seq 3 | \"$ASSAY\" triage --cmd '! grep -q 2' --time 1");
    ASSERT_STATUS(ran, 1);
}

Test(cmd_streams, an_idle_pipe_that_nobody_reads_is_not_waited_for) {
    outcome ran = run_shell("mkfifo idle; timeout 60 " CMD "true true 0<>idle");
    ASSERT_STATUS(ran, 0);
}

Test(cmd_streams, a_preload_that_does_not_load_is_refused) {
    assert_refused(CMD "true 'LD_PRELOAD=./absent.so /bin/true'", "cannot open shared object file");
    assert_refused("seq 99 >bad.so; " CMD "true 'env LD_PRELOAD=./bad.so true'",
                   "invalid ELF header");
    assert_refused(CMD "true 'L=$PWD/absent.so; LD_PRELOAD=$L /bin/true 2>/dev/null'",
                   "absent.so' from LD_PRELOAD cannot be preloaded");
    assert_refused("echo 'LD_PRELOAD=./absent.so cat 2>/dev/null' >script; " CMD "true 'sh script'",
                   "cannot be preloaded");
    assert_refused(CMD "true --ablate LD_PRELOAD=,./absent.so", "cannot be preloaded");
    assert_refused("\"$ASSAY\" triage --cmd true --env LD_PRELOAD=./absent.so",
                   "cannot be preloaded");
    assert_refused("LD_PRELOAD=./absent.so " CMD "true true", "LD_PRELOAD cannot be loaded");
    assert_refused("echo 'int main(void) {}' | cc -static -x c - -o static; " CMD
                   "./static \"env A=1 LD_PRELOAD=$EXAMPLES/malloc.so ./static\"",
                   "is linked statically");
    outcome ran = run_shell("cp \"$EXAMPLES/malloc.so\" .; mkdir in; " CMD
                            "true 'cd in && LD_PRELOAD=../malloc.so /bin/true'");
    ASSERT_STATUS(ran, 0);
}
