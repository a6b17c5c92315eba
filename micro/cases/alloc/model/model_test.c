#include "cases/alloc/model/life.h"
#include "testing/run.h"

USER_SUITE(alloc_model);

static bool meet_in(const life *lives, size_t count, const life *plan, feature one, feature other) {
    for (const life *known = lives; known < lives + count; known++)
        if (known->has[one] == plan->has[one] && known->has[other] == plan->has[other])
            return true;
    return false;
}

Test(alloc_model, a_cover_has_every_pair_of_any_random_life) {
    static life lives[COVER_MAX];
    rng generator = rng_stream(1, 0);
    extensions_find();
    life_range range = life_range_whole((1U << CALL_FREE) - 1, true);
    size_t count = life_cover(lives, &range, &generator);
    for (int i = 0; i < 2000; i++) {
        life plan = life_draw(&range, &generator);
        cr_assert(life_is_legal(&plan));
        for (feature one = 0; one < FEATURES; one++)
            for (feature other = one + 1; other < FEATURES; other++)
                if (!meet_in(lives, count, &plan, one, other))
                    cr_assert_fail("%d of feature %d never meets %d of feature %d", plan.has[one],
                                   one, plan.has[other], other);
    }
}

// ASan's malloc takes the place of any that is preloaded.
#if !HAVE_ASAN
Test(alloc_model, each_clause_catches_its_fault) {
    static const char *const faults[] = {"edges",   "lifetime", "pairs", "mixture",
                                         "limits",  "counts",   "bytes", "idle",
                                         "threads", "races",    "churn", "process"};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        const char *clause = text_format("%s%s", i ? "long-" : "", faults[i]);
        // A race is a matter of chance, and more so on a busy machine.
        outcome ran = {0};
        for (int tries = strcmp(faults[i], "races") == 0 ? 4 : 1; tries > 0 && !ran.status; tries--)
            ran = run_assay(text_format("check alloc/fixed --clause %s --timeout 100 --variants "
                                        "\"$FIXTURES/aging_malloc.so:FAULT=%s\"",
                                        clause, faults[i]));
        cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "gate"), "fail", "%s: %s", clause, ran.out);
    }
    outcome ran = run_assay("check alloc/fixed --clause long-mixture --timeout 100 --variants "
                            "\"$FIXTURES/aging_malloc.so:FAULT=locked\"");
    ASSERT_HAS(ran.out, "is not zero");
    ran = run_assay("check alloc/fixed --clause long-forks --timeout 100 --variants "
                    "\"$FIXTURES/faulty_malloc.so:FAULT=fork\"");
    ASSERT_HAS(ran.out, "the child of a fork hung");
}

Test(alloc_model, only_a_full_check_runs_the_long_clauses) {
    const char *faulty =
        "alloc/fixed --timeout 100 --variants \"$FIXTURES/aging_malloc.so:FAULT=lifetime\"";
    ASSERT_STATUS(run_assay(text_format("check %s --quick", faulty)), 0);
    ASSERT_LACKS(run_assay(text_format("run %s --time 0.01", faulty)).out, "long-");
    // Every other clause must pass, so this is also the sound case for the faults above.
    outcome ran = run_assay(text_format("check %s", faulty));
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "reason"), "after the destructors");
    ASSERT_LACKS(ran.out, "warning: in clause");
}
#endif
