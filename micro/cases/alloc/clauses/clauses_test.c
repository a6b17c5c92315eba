#include "testing/run.h"

// ASan's malloc takes the place of any that is preloaded.
#if !HAVE_ASAN

USER_SUITE(long_clauses);

#define AGING(fault) "\"$FIXTURES/aging_malloc.so:FAULT=" fault "\""

static outcome check(const char *clause, const char *variant) {
    return run_assay(
        text_format("check alloc/fixed --clause %s --timeout 100 --variants %s", clause, variant));
}

Test(long_clauses, each_catches_its_faults) {
    static const struct {
        const char *clause, *variant, *reason;
    } faults[] = {
        {"edges", AGING("edges"), "valloc"},
        {"long-lifetime", AGING("lifetime"), "after the destructors"},
        {"long-lifetime", AGING("late-leak"), "after the destructors: resident memory grew"},
        {"long-process", AGING("process"), "cancellation"},
        {"long-process", AGING("deep-stack"), "a stack of 32 KiB"},
        {"long-pairs", AGING("pairs"), "did not keep"},
        {"long-mixture", AGING("mixture"), "did not keep"},
        {"long-mixture", AGING("locked"), "is not zero"},
        {"long-churn", AGING("churn"), "gave NULL"},
        {"long-limits", AGING("limits"), "under ulimit"},
        {"long-limits", AGING("refusals"), "requests for 3 GiB"},
        {"long-counts", AGING("counts"), "all live at once"},
        {"long-bytes", AGING("bytes"), "malloc(4294967320)"},
        {"long-bytes", AGING("spread"), "65636 x malloc(300000)"},
        {"long-idle", AGING("idle"), "gave NULL"},
        {"long-threads", AGING("threads"), "gave NULL"},
        {"long-forks", "\"$FIXTURES/faulty_malloc.so:FAULT=fork\"", "the child of a fork hung"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const outcome ran = check(faults[i].clause, faults[i].variant);
        cr_expect(ran.status == 1 && strstr(ran.out, faults[i].reason), "%s: %s", faults[i].variant,
                  ran.out);
    }
}

Test(long_clauses, a_race_is_caught) {
    // It is a matter of chance, and more so on a busy machine.
    outcome ran = {0};
    for (int tries = 4; tries > 0 && !ran.status; tries--)
        ran = check("long-races", AGING("races"));
    ASSERT_STATUS(ran, 1);
}

Test(long_clauses, only_a_full_check_runs_them_and_waste_that_is_legal_only_warns) {
    const char *faulty = "alloc/fixed --timeout 100 --variants " AGING("deep-stack") ":WASTE=1";
    ASSERT_STATUS(run_assay(text_format("check %s --quick", faulty)), 0);
    ASSERT_LACKS(run_assay(text_format("run %s --time 0.01", faulty)).out, "long-");
    // Every other clause must pass, so this is also the sound case for the faults above.
    const outcome ran = run_assay(text_format("check %s", faulty));
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "reason"), "a stack of 32 KiB");
    ASSERT_LACKS(ran.out, "also: in clause");
    ASSERT_LACKS(ran.out, "also: crashed");
    ASSERT_HAS(ran.out, "the last round of their destructors");
    ASSERT_HAS(ran.out, "have just been freed");
}
#endif
