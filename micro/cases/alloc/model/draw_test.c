#include "base/testing.h"
#include "cases/alloc/model/life.h"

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
