// Libraries that were built against the headers of a release still load. Its result files are in
// report_test.c and compare_test.c, and its fuzz inputs in corpus/.
#include "testing/run.h"

USER_SUITE(released);

#define RELEASE "8ddb158"

Test(released, libraries_and_a_recording_of_the_last_release_work) {
    if (run_shell("git -C \"$KEPT/../..\" archive " RELEASE " impl scripts docs/examples | tar x")
            .status != 0)
        cr_skip_test("this checkout lacks the history of " RELEASE);
    outcome ran =
        run_shell("mkdir include && cp impl/assay.h include && scripts/amalgamate "
                  "impl/library/gadgets.tmpl.h >include/assay_gadgets.h && for name in case "
                  "container msm; do cc -shared -fPIC -Iinclude docs/examples/$name.c -o "
                  "$name.so || exit; done");
    ASSERT_STATUS(ran, 0);
    static const char *const uses[] = {"mine/bits --load ./case.so",
                                       "lc/build --variants vec,./container.so",
                                       "prover/msm --set log_n=4 --variants cpu,./msm.so"};
    for (size_t i = 0; i < COUNT_OF(uses); i++) {
        ran = run_shell(text_format("\"$ASSAY\" check %s --count 2", uses[i]));
        ASSERT_STATUS(ran, 0);
        ASSERT_HAS(ran.out, "2 passed");
    }
    ran = run_shell("\"$ASSAY\" check alloc/replay --variants system --count 2 --set "
                    "file=\"$KEPT/released.rec\"");
    ASSERT_STATUS(ran, 0);
}
