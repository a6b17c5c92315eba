// Choosing lives: at random, or so that every pair of values occurs.
#include <string.h>

#include "base/check.h"
#include "base/numbers.h"
#include "cases/alloc/model/life.h"

static const unsigned value_counts[FEATURES] = {
    [BIRTH] = BIRTHS,   [SIZE] = SIZES,           [ALIGNMENT] = ALIGNMENTS,
    [SPREAD] = SPREADS, [NUMBER] = NUMBERS,       [BORN_ON] = PLACES,
    [RESIZE] = RESIZES, [RESIZE_AGAIN] = RESIZES, [RESIZED_ON] = PLACES,
    [DEATH] = DEATHS,   [DIES_ON] = PLACES,       [ORDER] = ORDERS,
    [ENDING] = ENDINGS, [INTERLUDE] = INTERLUDES};
_Static_assert((int)BIRTHS <= (int)VALUES_MAX, "no feature has more values");

life_range life_range_whole(uint32_t births, bool can_trim) {
    life_range range;
    for (feature each = 0; each < FEATURES; each++)
        range.allows[each] = (1U << value_counts[each]) - 1;
    range.allows[BIRTH] = births;
    for (unsigned form = 0; form < NEW_FORMS; form++)
        range.allows[BIRTH] |= (extensions[form].address ? 1U : 0) << (BY_OPERATOR + form);
    range.allows[INTERLUDE] &= ~(1U << ADDRESS_LIMIT | (can_trim ? 0 : 1U << TRIM));
    return range;
}

// The values that cost milliseconds come up less often.
static bool is_passed_over(feature which, unsigned value, rng *generator) {
    bool costly = (which == SIZE && value == TO_40M) || (which == ALIGNMENT && value == AT_64M) ||
                  (which == INTERLUDE && value == FORK);
    return costly && rng_below(generator, 8) != 0;
}

static uint8_t draw_value(feature which, uint32_t allowed, rng *generator) {
    for (;;) {
        uint32_t rest = allowed;
        for (unsigned skipped = rng_below(generator, count_bits(allowed)); skipped > 0; skipped--)
            rest &= rest - 1;
        unsigned value = (unsigned)__builtin_ctz(rest);
        if (!is_passed_over(which, value, generator))
            return (uint8_t)value;
    }
}

// From the plainest life in the range, one feature after another changes if the life stays legal.
// So a value that rules out many others is as likely as any.
static void wander(life *plan, const life_range *range, rng *generator) {
    for (feature each = 0; each < FEATURES; each++) {
        life changed = *plan;
        changed.has[each] = draw_value(each, range->allows[each], generator);
        if (each == BIRTH && !life_is_legal(&changed))
            changed.has[ALIGNMENT] = draw_value(ALIGNMENT, range->allows[ALIGNMENT], generator);
        if (life_is_legal(&changed))
            *plan = changed;
    }
}

// The features that rule each other out are tried in every combination that could matter: at their
// plainest, but for these.
static bool find_plainest(life *found, const life_range *range) {
    static const feature free_ones[] = {BIRTH, ALIGNMENT, RESIZE, NUMBER};
    life plan = {0};
    for (feature each = 0; each < FEATURES; each++)
        plan.has[each] = (uint8_t)__builtin_ctz(range->allows[each]);
    for (size_t turned = 0; turned < COUNT_OF(free_ones);) {
        if (life_is_legal(&plan)) {
            *found = plan;
            return true;
        }
        for (turned = 0; turned < COUNT_OF(free_ones); turned++) {
            uint32_t allowed = range->allows[free_ones[turned]];
            uint32_t later = allowed & ~1U << plan.has[free_ones[turned]];
            plan.has[free_ones[turned]] = (uint8_t)__builtin_ctz(later ? later : allowed);
            if (later)
                break;
        }
    }
    return false;
}

life life_draw(const life_range *range, rng *generator) {
    life plan;
    CHECK(find_plainest(&plan, range));
    wander(&plan, range, generator);
    plan.seed = rng_next(generator);
    life_settle(&plan);
    return plan;
}

life_range life_range_narrowed(const life_range *whole, rng *generator) {
    life_range range = *whole;
    for (feature each = 0; each < FEATURES; each++) {
        life_range narrower = range;
        uint32_t kept = 0;
        for (unsigned left = 1U << rng_below(generator, 4); left > 0; left--)
            kept |= 1U << draw_value(each, whole->allows[each], generator);
        // Without these plain values, few births or deaths would be legal.
        if (each == ALIGNMENT || (each > BORN_ON && rng_below(generator, 4) != 0))
            kept |= whole->allows[each] & 1;
        narrower.allows[each] = kept;
        if (find_plainest(&(life){0}, &narrower))
            range = narrower;
    }
    return range;
}

// For each feature and value, the values of each other feature that it has met.
typedef uint32_t meetings[FEATURES][VALUES_MAX][FEATURES];

static unsigned meet(meetings met, const life *plan, bool record) {
    unsigned fresh = 0;
    for (feature one = 0; one < FEATURES; one++) {
        for (feature other = one + 1; other < FEATURES; other++) {
            uint32_t *known = &met[one][plan->has[one]][other];
            fresh += !(*known >> plan->has[other] & 1);
            *known |= (uint32_t)record << plan->has[other];
        }
    }
    return fresh;
}

// Greedy: of a few lives in the range, the one with the most pairs that are new.
static life best_life(meetings met, const life_range *range, rng *generator) {
    enum { CANDIDATES = 6 };
    life best = life_draw(range, generator);
    for (int i = 1; i < CANDIDATES; i++) {
        life next = life_draw(range, generator);
        if (meet(met, &next, false) > meet(met, &best, false))
            best = next;
    }
    return best;
}

size_t life_cover(life lives[COVER_MAX], const life_range *range, rng *generator) {
    meetings met = {0};
    size_t count = 0;
    for (unsigned pair = 0; pair < FEATURES * FEATURES * VALUES_MAX * VALUES_MAX; pair++) {
        unsigned second = pair % VALUES_MAX, first = pair / VALUES_MAX % VALUES_MAX;
        unsigned other = pair / VALUES_MAX / VALUES_MAX % FEATURES,
                 one = pair / VALUES_MAX / VALUES_MAX / FEATURES;
        life_range fixed = *range;
        if (one >= other || met[one][first][other] >> second & 1 ||
            !(fixed.allows[one] &= 1U << first) || !(fixed.allows[other] &= 1U << second) ||
            !find_plainest(&(life){0}, &fixed))
            continue;
        CHECK(count < COVER_MAX);
        lives[count] = best_life(met, &fixed, generator);
        meet(met, &lives[count++], true);
    }
    return count;
}
