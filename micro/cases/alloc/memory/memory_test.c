#include "testing/run.h"

USER_SUITE(memory_cases);

static double mib_at(json_t *variant, const char *field) {
    return number_at(variant, field) / (1 << 20);
}

// The shapes at sizes that are known, whatever the allocator.
Test(memory_cases, each_says_what_is_live) {
    static const struct {
        const char *arguments;
        double peak, left;
    } shapes[] = {
        {"burst --set mib=4", 4, 0},
        {"survivors --set mib=8 --set one_in=4", 8, 2},
        {"consumer --set mib=2 --set threads=3", 2, 0},
        {"relay --set mib=2 --set threads=3", 2, 2},
        {"idle_threads --set threads=200", 35, 35},
        {"huge --set blocks=2 --set min=10485760 --set max=10485760", 20, 10},
    };
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        outcome ran = run_assay(
            text_format("check alloc/memory_%s --variants system --count 2", shapes[i].arguments));
        ASSERT_STATUS(ran, 0);
        cr_assert_float_eq(mib_at(variant_at(ran, 0, 0), "peak_live_bytes"), shapes[i].peak, 0.2,
                           "%s", shapes[i].arguments);
        cr_assert_float_eq(mib_at(variant_at(ran, 0, 0), "live_bytes"), shapes[i].left, 0.2, "%s",
                           shapes[i].arguments);
    }
}

// ASan's malloc takes the place of any that is preloaded.
#if !HAVE_ASAN

#define POLICY(name) "\"$FIXTURES/policy_malloc.so:POLICY=" name "\""
#define SIZES " --set min=200000 --set max=400000"

Test(memory_cases, a_hoarder_is_larger_than_a_thrifty_allocator_once_the_load_has_gone) {
    outcome ran =
        run_assay("run alloc/memory_burst --set mib=32" SIZES " --time 0.01 --timeout 100 "
                  "--variants " POLICY("thrifty") "," POLICY("hoarding"));
    ASSERT_STATUS(ran, 0);
    json_t *thrifty = variant_at(ran, 0, 0), *hoarder = variant_at(ran, 0, 1);
    // Only if every page was written.
    cr_assert_gt(mib_at(thrifty, "peak_least_bytes"), mib_at(thrifty, "peak_live_bytes"));
    cr_assert_lt(mib_at(thrifty, "resident_bytes"), 16);
    cr_assert_gt(mib_at(hoarder, "resident_least_bytes"), 30);
    cr_assert_str_eq(text_at(hoarder, "resident_verdict"), "larger");
    cr_assert_str_not_empty(text_at(hoarder, "digest"));
}

Test(memory_cases, a_page_that_is_lost_from_the_middle_of_a_live_block_fails_every_shape) {
    outcome ran = run_assay("check 'alloc/memory_*'" SIZES
                            " --set mib=2 --set threads=2 --count 1 --variants " POLICY(
                                "careless") "," POLICY("thrifty"));
    ASSERT_HAS(ran.out, "6 passed, 6 failed");
    for (size_t i = 0; i < 6; i++)
        ASSERT_HAS(text_at(variant_at(ran, i, 0), "reason"), "was overwritten");
}

#endif
