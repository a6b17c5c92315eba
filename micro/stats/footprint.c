#include "stats/footprint.h"

#include <math.h>
#include <stdbool.h>

const char *footprint_verdict_name(footprint_verdict judged) {
    return (const char *const[]){"smaller", "larger", "same", "unsure"}[judged];
}

static bool exceeds(double bytes, double other, double margin) {
    return bytes - other > fmax(margin * other, FOOTPRINT_MARGIN_BYTES);
}

footprint_verdict footprint_judge(footprint ours, footprint baseline, double margin) {
    if (exceeds(ours.least, baseline.most, margin))
        return FOOTPRINT_LARGER;
    if (exceeds(baseline.least, ours.most, margin))
        return FOOTPRINT_SMALLER;
    return exceeds(ours.most, baseline.least, margin) || exceeds(baseline.most, ours.least, margin)
               ? FOOTPRINT_UNSURE
               : FOOTPRINT_SAME;
}
