#include "stats/footprint.h"

#include "base/testing.h"

static footprint mib(double least, double most) {
    return (footprint){least * (1 << 20), most * (1 << 20)};
}

Test(footprint, a_verdict_needs_both_margins_and_every_process) {
    static const struct {
        double ours[2], baseline[2];
        footprint_verdict wanted, mirrored;
    } trials[] = {
        {{106, 110}, {99, 100}, FOOTPRINT_LARGER, FOOTPRINT_SMALLER},
        {{3.1, 3.1}, {2, 2}, FOOTPRINT_LARGER, FOOTPRINT_SMALLER},
        {{104, 104}, {100, 101}, FOOTPRINT_SAME, FOOTPRINT_SAME}, // within the share
        {{2.9, 2.9}, {2, 2}, FOOTPRINT_SAME, FOOTPRINT_SAME},     // within the bytes
        {{104, 200}, {100, 100}, FOOTPRINT_UNSURE, FOOTPRINT_UNSURE},
        {{200, 200}, {100, 199}, FOOTPRINT_UNSURE, FOOTPRINT_UNSURE},
        {{100, 200}, {100, 200}, FOOTPRINT_UNSURE, FOOTPRINT_UNSURE},
    };
    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        footprint one = mib(trials[i].ours[0], trials[i].ours[1]),
                  other = mib(trials[i].baseline[0], trials[i].baseline[1]);
        cr_assert_eq(footprint_judge(one, other, FOOTPRINT_MARGIN), trials[i].wanted, "%zu", i);
        cr_assert_eq(footprint_judge(other, one, FOOTPRINT_MARGIN), trials[i].mirrored, "%zu", i);
    }
}
