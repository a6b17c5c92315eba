#include "alloc/pool/free_units.h"

#include "base/rng.h"
#include "base/testing.h"

static size_t lowest_gap(const bool *is_free, size_t count) {
    for (size_t unit = 0, length = 0; unit < AREA_UNITS; unit++)
        if ((length = is_free[unit] ? length + 1 : 0) == count)
            return unit + 1 - count;
    return AREA_UNITS;
}

// Mostly short, and now and then the whole area.
static size_t draw_length(rng *generator) {
    return 1 + rng_next(generator) % ((size_t)1 << rng_next(generator) % 17);
}

Test(free_units, the_lowest_gap_is_the_one_that_a_scan_finds) {
    static free_units units;
    static bool is_free[AREA_UNITS];
    rng generator = {0};
    for (int round = 0; round < 1000; round++) {
        size_t length = draw_length(&generator),
               first = rng_next(&generator) % (AREA_UNITS - length + 1);
        bool value = rng_next(&generator) % 2;
        free_units_assign(&units, first, first + length, value);
        memset(is_free + first, value, length);
        size_t wanted = draw_length(&generator), expected = lowest_gap(is_free, wanted);
        cr_assert_eq(free_units_longest(&units) >= wanted, expected < AREA_UNITS, "round %d",
                     round);
        if (expected < AREA_UNITS)
            cr_assert_eq(free_units_find(&units, wanted), expected, "round %d", round);
    }
    cr_assert(free_units_are_consistent(&units));
    units.tree[3].tail++;
    cr_assert_not(free_units_are_consistent(&units));
}
