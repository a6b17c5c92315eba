// What no finished proof shows: its blinding factors, and pairings with a point at infinity.
#include "curves/curves.h"
#include "field/scalar_math.h"
#include "groth16/prover.h"
#include "targets/answers/scenes.h"

// Of a uniform value, the second highest bit is set a third of the time or more.
static void draw_blindings(const scalar_field *field) {
    enum { DRAWS = 256 };
    size_t high[2] = {0};
    blinding last = {0};
    for (int i = 0; i < DRAWS; i++) {
        blinding hiding;
        reason why;
        expect(blinding_draw(&hiding, field, &why), &why);
        CHECK(scalar_is_reduced(field, &hiding.s) && scalar_is_reduced(field, &hiding.t));
        CHECK(!scalar_equal(&hiding.s, &hiding.t) && !scalar_equal(&hiding.s, &last.s) &&
              !scalar_equal(&hiding.t, &last.t));
        high[0] += scalar_bit(&hiding.s, field->bits - 2);
        high[1] += scalar_bit(&hiding.t, field->bits - 2);
        last = hiding;
    }
    CHECK(high[0] > DRAWS / 16 && high[1] > DRAWS / 16);
}

static void pair_with_infinity(const cpu_curve *curve) {
    static const any_point infinite;
    const void *g1 = curve->groups[GROUP_G1].generator, *g2 = curve->groups[GROUP_G2].generator;
    pairing_value alone = {{0}}, among_others = {{0}};
    CHECK(!curve->pairing(&alone, &g1, &g2, 1));
    CHECK(!curve->pairing(&among_others, (const void *const[]){&infinite, g1, g1},
                          (const void *const[]){g2, g2, &infinite}, 3));
    CHECK(memcmp(&alone, &among_others, sizeof alone) == 0);
    CHECK(curve->pairing(NULL, &g1, (const void *const[]){&infinite}, 1));
}

void hide_and_pair(size_t which, rng *generator) {
    (void)generator;
    const cpu_curve *curve = cpu_curve_of((curve_id)(which % CURVE_COUNT));
    draw_blindings(&curve->scalars);
    pair_with_infinity(curve);
}
