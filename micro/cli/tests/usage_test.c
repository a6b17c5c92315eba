#include "testing/run.h"

USER_SUITE(usage);

Test(usage, mistakes_are_named_and_cost_nothing) {
    static const char *const mistakes[][2] = {
        {"rnu", "did you mean run?"},
        {"run alloc/fixd", "did you mean alloc/fixed?"},
        {"run sha256", "did you mean lc/sha256?"},
        {"run alloc/fixed --variants sytem", "did you mean system?"},
        {"run lc/sha256 --variants inline3", "inline1 or inline2 or inline4"},
        {"run alloc/fixed --set sise=1", "did you mean size?"},
        {"run alloc/fixed --set size=0", "size takes 1 to"},
        {"run alloc/fixed --set size=12x", "not '12x'"},
        {"run alloc/fixed --set size", "NAME=VALUE"},
        {"run alloc/fixed --set cache=0", "--variants slab:cache=0"},
        {"run alloc/fixed --variants slab:cahce=1", "did you mean cache?"},
        {"run prover/msm --variants cpu:window=40", "auto or 4 to 22"},
        {"run alloc/fixed --variants ./none.so", "cannot read ./none.so"},
        {"run alloc/fixed --variants mine.so", "write ./mine.so"},
        {"check alloc/fixed --clause orphan", "did you mean orphans?"},
        {"check alloc/replace --set min=9 --set max=8 --clause sequence --variants system",
         "min (9) is above max (8)"},
        {"run --varaints a", "did you mean --variants?"},
        {"run --time -1", "seconds above 0"},
        {"run --seed", "needs a value"},
        {"run --cpus 9999", "core 9999"},
        {"run --json no/such/folder.json", "cannot write no/such/folder.json"},
        {"run alloc lc", "takes one name"},
        {"list --load none.so", "cannot load"},
        {"record true", "-o FILE"},
        {"run --margin 0", "a percentage above 0"},
        {"run alloc/fixed --counters l2miss", "the nearest are l2_misses"},
        {"run alloc/fixed --counters=TASK-CLOK", "TASK-CLOCK"},
        {"ablate alloc/fixed --variants slab", "two variants"},
        {"ablate alloc/fixed --variants system,slab", "different implementations"},
        {"ablate alloc/fixed --variants slab,slab:cache=0512", "differ in no switch"},
        {"ablate alloc --variants slab,slab:cache=0", "one case"},
        {"cmd true", "2 to 32 commands"},
        {"cmd ls -l", "each command goes in quotes"},
        {"cmd true ''", "command 2 is empty"},
        {"cmd true true --phase '('", "not a regular expression"},
        {"cmd true true --phase-unit days", "ns, us, ms or s"},
        {"cmd true true --build make", "--build is for --ablate"},
        {"cmd true --ablate A=1", "NAME=BEFORE,AFTER"},
        {"cmd true --ablate A,A", "ablated twice"},
        {"cmd true --ablate A-B", "not the name of an environment variable"},
        {"compare a.json", "takes 2 files"},
        {"compare a.json b.json --threshold x", "a percentage"},
        {"report a.json", "-o FILE.html"},
        {"report a.json -o b --format pdf", "one of html, markdown, csv, folded, gbench"},
        {"calibrate alloc", "one case"},
        {"calibrate --workloads memry", "did you mean"},
        {"calibrate --kinds 3%", "no kind of trial"},
        {"calibrate prover/ntt --workloads loop", "either a case or --workloads"},
        {"triage alloc/fixed", "--variants VARIANT"},
        {"triage alloc --variants slab", "one case"},
        {"triage alloc/fixed --variants slab --env A=0,1", "--env is for a library"},
        {"triage --cmd 'true {n}'", "--set n=VALUE"},
        {"triage --cmd true --set n=1", "has no {n}"},
        {"triage --cmd no-such-program", "did not start"},
        {"check alloc/fixed --count 2 --clause fork", "choose one"},
        {"doctor who", "takes no operand"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        outcome ran = run_shell(text_format("\"$ASSAY\" %s", mistakes[i][0]));
        ASSERT_STATUS(ran, 2);
        ASSERT_HAS(ran.err, mistakes[i][1]);
        cr_assert_str_empty(ran.out);
    }
}

Test(usage, list_and_help_show_what_there_is) {
    outcome ran = run_shell("\"$ASSAY\" list prover && \"$ASSAY\" run --help");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "--set log_n=");
    ASSERT_HAS(ran.out, ":tables=auto");
    ASSERT_HAS(ran.out, "Example: assay run");
    cr_assert_null(strstr(ran.out, "lc/sha256"));
}

Test(usage, a_library_that_does_not_fit_is_refused) {
    outcome ran = run_shell("FIXTURE_OTHER_ABI=1 \"$ASSAY\" list --load \"$FIXTURES/cases.so\"");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "rebuild it");
    ran = run_shell("FIXTURE_NO_CHECK=1 \"$ASSAY\" run --load \"$FIXTURES/cases.so\"");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "it has no check");
}

Test(usage, a_binary_older_than_its_sources_is_refused) {
    outcome ran = run_shell("mkdir -p build/stamp && touch build.ninja build/stamp/build.h && cp "
                            "\"$ASSAY\" \"$ASSAY-worker\" build && build/assay check prover/ntt");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "stale: build.ninja has changed");
    ran = run_shell("build/assay check prover/ntt --set log_n=1 --allow-stale");
    ASSERT_STATUS(ran, 0);
}
