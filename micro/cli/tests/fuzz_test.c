// The corpus shows these faults, so AFL++ is never started.
#include <stdlib.h>

#include "base/check.h"
#include "testing/run.h"

USER_SUITE(fuzz);

// Only this flavour's assay has the targets beside it.
#if !CHECKED

static outcome fuzz(const char *arguments) {
    return run_shell(text_format("\"$ASSAY\" fuzz --time 1 --out work %s", arguments));
}

static const char *replay_line(outcome ran) {
    const char *line = strstr(ran.out, "replay: ");
    cr_assert(line, "%s%s", ran.out, ran.err);
    return text_split(line + strlen("replay: "), '\n').items[0];
}

Test(fuzz, a_sanitizer_that_cannot_start_is_no_finding) {
    outcome ran = run_shell("ulimit -v 2000000; \"$ASSAY\" fuzz lc --time 1 --out work");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err,
               "could not start its sanitizer, which needs more address space than `ulimit -v`");
    cr_assert_str_empty(run_shell("ls work/*/found-*").out);
}

Test(fuzz, an_allocators_fault_comes_down_to_its_few_calls) {
    static const char *const faults[][2] = {{"sizes", "malloc(4097)"},
                                            {"calloc", "is not zero"},
                                            {"realloc", "did not keep byte 100"},
                                            {"posix_memalign", "not aligned to 4096"},
                                            {"impossible", "no machine has that many"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        outcome ran = fuzz(
            text_format("alloc --library \"$FIXTURES/faulty_malloc.so:FAULT=%s\"", faults[i][0]));
        ASSERT_STATUS(ran, 1);
        ASSERT_HAS(ran.out, faults[i][1]);
        ASSERT_LACKS(ran.out, "call 20,");
        ran = run_shell(text_format("%s --out work", replay_line(ran)));
        ASSERT_STATUS(ran, 1);
        ASSERT_HAS(ran.out, faults[i][1]);
    }
    cr_assert_str_eq(run_shell("ls work | wc -l").out, "5\n", "each library has a folder");
}

Test(fuzz, right_allocators_pass_the_corpus) {
    outcome ran =
        run_shell("cp \"$EXAMPLES/malloc.so\" 'my own.so'; for library in \"$PWD/my own.so\" "
                  "\"$FIXTURES/faulty_malloc.so\" \"$(cc -print-file-name=libc.so.6)\"; do "
                  "ASSAY_FUZZ_LIBRARY=$library \"$BIN/fuzz/malloc.replay\" "
                  "\"$KEPT/../../corpus/malloc\" || exit; done");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.err, "left to libc, and not fuzzed: calloc, memalign");
}

Test(fuzz, cxx_operators_are_called_where_a_library_has_them) {
    outcome ran = fuzz(
        "alloc --library \"$BIN/libslab.so\" --replay \"$KEPT/../../corpus/malloc/operators\"");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "by way of new[] and a sized delete[]");
}

Test(fuzz, a_users_container_msm_and_ntt_are_fuzzed) {
    static const char *const faults[][2] = {
        {"lc --library \"$EXAMPLES/map.so:FAULT=overwrite\"", "fault: "},
        {"prover --library \"$FIXTURES/stages.so:FAULT=last-point\"", "wrong sum of 6"},
        {"prover --library \"$FIXTURES/stages.so:FAULT=idle\"", "2^1 outputs"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        outcome ran = fuzz(faults[i][0]);
        ASSERT_STATUS(ran, 1);
        ASSERT_HAS(ran.out, faults[i][1]);
    }
}

// The header names the tenth container and the second curve.
Test(fuzz, a_header_names_entries_that_the_rest_of_an_input_cannot) {
    const outcome ran =
        run_shell("for header in '' 'entry:\\12\\2' 'entry:\\377\\0'; do "
                  "printf \"$header\\15\\2\" >in; \"$ASSAY\" fuzz lc --out work "
                  "--replay in | grep -e container -e curve | awk '{ print $4 }'; done");
    cr_assert_str_eq(ran.out, "inline1\nbls12_381\narena\nbn254\ninline1\nbls12_381\n");
}

Test(fuzz, an_input_that_afl_abridged_makes_the_same_calls_from_its_file) {
    const outcome ran = run_shell(
        "export ASSAY_FUZZ_LIBRARY=\"$BIN/libslab.so\" ASSAY_FUZZ_TRACE=1; "
        "target=\"$BIN/fuzz/malloc.replay\" input=\"$KEPT/../../corpus/malloc/sizes-malloc\"; "
        "\"$target\" --abridge \"$input\" kept && \"$target\" kept 2>alone && "
        "ASSAY_FUZZ_ABRIDGE=1 \"$target\" \"$input\" 2>under-afl && cmp alone under-afl && "
        "\"$target\" \"$input\" 2>whole && [ $(wc -l <alone) -lt $(wc -l <whole) ]");
    ASSERT_STATUS(ran, 0);
}

Test(fuzz, a_target_from_other_sources_is_refused) {
    outcome ran = run_shell("mkdir fuzz; cp \"$ASSAY\" \"$ASSAY-worker\" .; : >input; "
                            "printf '#!/bin/sh\\n' >fuzz/lc.replay; chmod +x fuzz/lc.replay; "
                            "./assay fuzz lc --replay input");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "lc.replay is stale");
    ASSERT_STATUS(run_shell("./assay fuzz lc --replay input --allow-stale"), 0);
}

// The stand-in for afl-fuzz takes only the options of AFL++ 4.00, and the target does nothing.
Test(fuzz, the_oldest_afl_takes_every_option) {
    static const char afl[] =
        "#!/bin/sh\n"
        "while getopts Ab:B:c:CdDe:E:hi:I:f:F:l:L:m:M:nNOXYo:p:RQs:S:t:T:UV:Wx:Z flag; do\n"
        "    [ \"$flag\" != '?' ] || exit\n"
        "done\n"
        "echo \"$AFL_INPUT_LEN_MAX\" >\"$DIR/longest\"\n";
    write_scratch_file("afl-fuzz", afl, strlen(afl));
    outcome ran = run_shell(
        "mkdir -p bin/fuzz corpus/lc; cp \"$ASSAY\" \"$ASSAY-worker\" bin; : >corpus/lc/seed; "
        "echo '#!/bin/sh' | tee bin/fuzz/lc.replay >bin/fuzz/lc.afl; "
        "chmod +x afl-fuzz bin/fuzz/*; PATH=$DIR:$PATH "
        "bin/assay fuzz lc --time 5 --out work --allow-stale >&2; cat longest");
    cr_assert_geq(strtol(ran.out, NULL, 10), 1024, "%s", ran.err);
}

Test(fuzz, what_cannot_be_fuzzed_is_refused_with_its_cause) {
    static const char *const mistakes[][2] = {
        {"aloc", "did you mean alloc"},
        {"alloc --library ./none.so", "cannot read ./none.so"},
        {"alloc --library \"$EXAMPLES/msm.so\"", "does not replace malloc"},
        {"lc --library \"$EXAMPLES/msm.so\"", "it exports its MSM, and no container"},
        {"prover --library \"$EXAMPLES/malloc.so\"", "exports no container, MSM or NTT"},
        {"prover --library \"$FIXTURES/stages.so:FAULT=version\"", "rebuild it"},
        {"prover --library \"$FIXTURES/stages.so:FAULT=gpu\"", "needs --device cuda"},
        {"readers --library \"$EXAMPLES/msm.so\"", "takes no --library"},
        {"lc --device cuda", "nothing that runs on a GPU"},
        {"lc --under gdb", "name it with --replay"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        outcome ran = fuzz(mistakes[i][0]);
        ASSERT_STATUS(ran, 2);
        ASSERT_HAS(ran.err, mistakes[i][1]);
    }
}

#endif
