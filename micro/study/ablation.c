#include "study/ablation.h"

#include <math.h>

// An interaction below this share of the effects themselves explains nothing.
static const double INTERACTION_SHARE_MIN = 0.1;
// Only to break ties.
static const double COST_OF_REVERTING = 1e-6;
// As a log-ratio: more than any switch can gain or lose.
static const double DECISIVE = 100;

bool variant_is_judged(const variant_result *one) {
    return one && one->gate == GATE_PASS && one->verdict > VERDICT_BASELINE;
}

bool variant_differs(const variant_result *one) {
    return variant_is_judged(one) &&
           (one->verdict == VERDICT_FASTER || one->verdict == VERDICT_SLOWER);
}

static bool failed(const variant_result *one) {
    return one && one->gate == GATE_FAIL;
}

static double clear_log(const variant_result *one) {
    return variant_differs(one) ? log(one->ratio.value) : 0;
}

// How far a measured ratio lies outside what was expected, beyond all doubt; 0 if it does not.
static double surprise(const ablation *study, const variant_result *measured, interval expected) {
    interval found = measured->ratio;
    double gap = fmax(found.low - expected.high, expected.low - found.high) / found.value;
    double size = fmax(fabs(found.value - 1), fabs(expected.value - 1)) / found.value;
    double slack =
        study->margin + (get_flag(measured->fields, "separate_build") ? 2 * LAYOUT_EFFECT : 0);
    return gap > fmax(slack, INTERACTION_SHARE_MIN * size) ? gap : 0;
}

// Independent switches may each scale the time or each add to it, so both count as expected.
static interval expected_removal(interval added, interval whole) {
    interval subtracted = {
        1 - (added.value - 1) / whole.value,
        1 - fmax((added.high - 1) / whole.low, (added.high - 1) / whole.high),
        1 - fmin((added.low - 1) / whole.low, (added.low - 1) / whole.high),
    };
    return ratio_hull(ratio_inverse(added), subtracted);
}

static interval expected_together(interval a, interval b) {
    return ratio_hull(ratio_product(a, b),
                      (interval){a.value + b.value - 1, a.low + b.low - 1, a.high + b.high - 1});
}

// Sorts places by their keys, largest first. Equal ones keep their order.
static void order_by(size_t *places, const double *keys, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t at = i;
        for (; at > 0 && keys[places[at - 1]] < keys[i]; at--)
            places[at] = places[at - 1];
        places[at] = i;
    }
}

void ablation_find_suspects(ablation *study) {
    double surprises[ABLATED_MAX] = {0};
    for (size_t i = 0; i < study->count; i++) {
        ablated_switch *one = &study->switches[i];
        if (variant_is_judged(one->added) && variant_is_judged(one->removed) &&
            variant_is_judged(study->after))
            surprises[i] = surprise(study, one->removed,
                                    expected_removal(one->added->ratio, study->after->ratio));
        one->interacts = surprises[i] > 0;
    }
    size_t places[ABLATED_MAX];
    order_by(places, surprises, study->count);
    for (size_t j = 0; j < study->count && j < SUSPECTS_MAX && surprises[places[j]] > 0; j++)
        for (size_t i = 0; i < j; i++)
            study->pairs[study->pair_count++] = places[i] < places[j]
                                                    ? (switch_pair){places[i], places[j]}
                                                    : (switch_pair){places[j], places[i]};
}

void ablation_judge_pairs(ablation *study) {
    for (switch_pair *pair = study->pairs; pair < study->pairs + study->pair_count; pair++) {
        pair->expected = expected_together(study->switches[pair->first].added->ratio,
                                           study->switches[pair->second].added->ratio);
        pair->interacts = variant_is_judged(pair->together) &&
                          surprise(study, pair->together, pair->expected) > 0;
    }
}

static bool is_explained_by_a_pair(const ablation *study, size_t place) {
    for (const switch_pair *pair = study->pairs; pair < study->pairs + study->pair_count; pair++)
        if (pair->interacts && pair_combination(pair) >> place & 1)
            return true;
    return false;
}

// A switch that fails alone is at fault only if AFTER fails too; otherwise it needs another.
static bool breaks_the_gate(const ablation *study, const ablated_switch *one) {
    return failed(study->after) &&
           (failed(one->added) || (one->removed && one->removed->gate == GATE_PASS));
}

// What having the switch does to the logarithm of the time, its pairs apart.
static double own_effect(const ablation *study, size_t place) {
    const ablated_switch *one = &study->switches[place];
    if (breaks_the_gate(study, one))
        return DECISIVE;
    if (failed(one->removed) && !failed(study->after))
        return -DECISIVE;
    if (is_explained_by_a_pair(study, place) || (!one->interacts && !variant_differs(one->removed)))
        return clear_log(one->added);
    return -clear_log(one->removed);
}

combination ablation_predict_best(const ablation *study) {
    double effects[ABLATED_MAX], least = INFINITY;
    for (size_t i = 0; i < study->count; i++)
        effects[i] = own_effect(study, i);
    combination best = 0;
    for (combination chosen = 0; chosen <= ablation_all(study); chosen++) {
        double cost = 0;
        for (size_t i = 0; i < study->count; i++)
            cost += chosen >> i & 1 ? effects[i] : COST_OF_REVERTING;
        for (const switch_pair *pair = study->pairs; pair < study->pairs + study->pair_count;
             pair++)
            if (pair->interacts && (chosen & pair_combination(pair)) == pair_combination(pair))
                cost += clear_log(pair->together) - effects[pair->first] - effects[pair->second];
        best = cost < least ? chosen : best;
        least = fmin(cost, least);
    }
    return best;
}

typedef struct {
    combination chosen;
    double ratio; // to BEFORE
} fastest_so_far;

static void consider(fastest_so_far *best, combination chosen, const variant_result *one,
                     double scale) {
    if (variant_is_judged(one) && one->ratio.value * scale < best->ratio)
        *best = (fastest_so_far){chosen, one->ratio.value * scale};
}

combination ablation_measured_best(const ablation *study) {
    fastest_so_far best = {0, 1};
    consider(&best, ablation_all(study), study->after, 1);
    for (size_t i = 0; i < study->count; i++) {
        consider(&best, (combination)1 << i, study->switches[i].added, 1);
        if (variant_is_judged(study->after))
            consider(&best, ablation_all(study) ^ (combination)1 << i, study->switches[i].removed,
                     study->after->ratio.value);
    }
    for (const switch_pair *pair = study->pairs; pair < study->pairs + study->pair_count; pair++)
        consider(&best, pair_combination(pair), pair->together, 1);
    return best.chosen;
}

bool ablation_is_confirmed(const ablation *study) {
    const json_t *entry = study->confirmation;
    bool confirmed = has_text(case_variant(entry, 0), "gate", "pass"),
         settled = !case_variant(entry, 1);
    for (size_t i = 1; case_variant(entry, i); i++) {
        const variant_result *other = variant_result_of(case_variant(entry, i));
        confirmed &= other->verdict != VERDICT_FASTER;
        settled |= other->verdict == VERDICT_SLOWER || other->verdict == VERDICT_SAME;
    }
    return confirmed && settled;
}

void ablation_rank(const ablation *study, size_t *places) {
    double harms[ABLATED_MAX];
    for (size_t i = 0; i < study->count; i++) {
        const ablated_switch *one = &study->switches[i];
        double alone = clear_log(one->added), with_others = -clear_log(one->removed);
        double larger = fabs(alone) > fabs(with_others) ? alone : with_others;
        harms[i] = breaks_the_gate(study, one) ? DECISIVE : larger;
    }
    order_by(places, harms, study->count);
}
