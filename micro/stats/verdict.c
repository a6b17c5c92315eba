#include "stats/verdict.h"

#include <glib.h>
#include <math.h>

// The chance that any of a run's intervals misses.
static const double ERROR_RATE = 0.001;
static const double MARGIN = 0.01;
// Effects below this come and go with where code and data happen to lie, and no interval sees that.
static const double SYSTEMATIC_ERROR = 0.005;
// Stalls that change a large effect by less than this share of it do not mislead.
static const double STALLS_SHARE_MIN = 0.2;
// Stalls that seem to change the ratio by this much count against a verdict before they are proven.
static const double HEAVY_STALLS = 0.05;
// The chance that a round escapes the rarest slow state that a verdict must allow for, and the
// chance that may be left of all the rounds of any comparison escaping it.
static const double ESCAPE_CHANCE = 5.0 / 6, ESCAPE_RATE = 0.01;
// An interval that only just fits would settle the matter half the time.
static const double ROOM_TO_SETTLE = 1.4;
static const double GROWTH_MAX = 1000;
// With fewer rounds a generation's median may itself be a stall.
enum { ROUNDS_FOR_A_MEDIAN = 8, DEGREES_MAX = 100 };

const char *verdict_name(verdict judged) {
    return (const char *const[]){"", "baseline", "faster", "slower", "same", "unsure"}[judged];
}

standard standard_for(size_t comparisons, double margin) {
    double share = 1 / fmax((double)comparisons, 1);
    return (standard){.confidence = 1 - ERROR_RATE * share,
                      .margin = margin > 0 ? margin : MARGIN,
                      .rounds = (size_t)ceil(log(ESCAPE_RATE * share) / log(ESCAPE_CHANCE))};
}

// Most races end at the first look, so that gets half.
standard standard_at_look(standard held, size_t look) {
    held.confidence = 1 - (1 - held.confidence) / (look == 0 ? 2 : 2 * (LOOKS - 1));
    return held;
}

static double least_effect(standard held) {
    return held.margin / 2;
}

// A true effect of the whole margin may measure a little less, however narrow the interval.
static double greatest_sameness(standard held) {
    return fmax(held.margin - SYSTEMATIC_ERROR, least_effect(held));
}

verdict verdict_of(interval ratio, standard held) {
    if (ratio.low >= 1 - held.margin && ratio.high <= 1 + held.margin &&
        fabs(ratio.value - 1) <= greatest_sameness(held))
        return VERDICT_SAME;
    if (ratio.low > 1 + held.floor && ratio.value > 1 + least_effect(held))
        return VERDICT_SLOWER;
    if (ratio.high < 1 - held.floor && ratio.value < 1 - least_effect(held))
        return VERDICT_FASTER;
    return VERDICT_UNSURE;
}

// If the estimate stays where it is, while the interval narrows around it.
static double growth_to_settle(interval ratio, size_t count, standard held) {
    double effect = fabs(log(ratio.value)), reach = log(ratio.high / ratio.low) / 2;
    double room = fmax(effect <= greatest_sameness(held) ? held.margin - effect : 0,
                       effect > least_effect(held) ? effect - held.floor : 0);
    double spread = reach / stats_student_t(held.confidence, count - 1), growth = 1.5;
    // Student's t is slow to find, and is never below the normal distribution's z.
    const double least_reach = ROOM_TO_SETTLE * stats_normal_z(held.confidence) * spread;
    while (growth < GROWTH_MAX && least_reach > room * sqrt(growth))
        growth *= 1.2;
    while (growth < GROWTH_MAX) {
        size_t degrees = (size_t)fmin(growth * (double)count - 1, DEGREES_MAX);
        if (ROOM_TO_SETTLE * stats_student_t(held.confidence, degrees) * spread <=
            room * sqrt(growth))
            return growth;
        growth *= 1.2;
    }
    return INFINITY;
}

// The variant's total time over what its typical batches would come to. Each generation is held to
// its own median, which takes out the luck of its processes.
static interval stall_factor(const generation_ratio *generations, size_t count, double centre,
                             double confidence) {
    double *spent = g_new(double, count);
    double *expected = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        const generation_ratio *seen = &generations[i];
        spent[i] = (double)seen->rounds * seen->ours;
        expected[i] = (double)seen->rounds * seen->theirs *
                      (seen->rounds >= ROUNDS_FOR_A_MEDIAN ? exp(seen->logs.median) : centre);
    }
    interval logs = stats_log_quotient(spent, expected, count, confidence);
    g_free(spent);
    g_free(expected);
    return ratio_of_logs(logs);
}

static judgement judge(const generation_ratio *generations, size_t count, standard held) {
    cluster *logs = g_new(cluster, count);
    for (size_t i = 0; i < count; i++)
        logs[i] = generations[i].logs;
    interval typical = ratio_of_logs(clusters_centre(logs, count, held.confidence));
    g_free(logs);
    interval stalls = stall_factor(generations, count, typical.value, held.confidence);
    interval total = ratio_product(typical, stalls);

    double tolerated = fmax(held.margin, STALLS_SHARE_MIN * fabs(log(typical.value)));
    bool proven = log(stalls.low) > tolerated || log(stalls.high) < -tolerated;
    bool suspected = (stalls.low > 1 || stalls.high < 1) && fabs(log(total.value)) > held.margin;
    judgement found = {.ratio = proven ? total : typical, .on_totals = proven};
    found.verdict = verdict_of(found.ratio, held);
    // Stalls that are not proven cannot make a verdict, but they can withhold one.
    bool heavy = fabs(log(stalls.value)) > fmax(tolerated, HEAVY_STALLS);
    bool opposed = log(stalls.value) * log(typical.value) < 0;
    if (!proven && found.verdict == VERDICT_SAME && (suspected || heavy)) {
        found.ratio = ratio_hull(typical, total);
        found.verdict = VERDICT_UNSURE;
        held.floor = fmax(held.floor, held.margin);
        found.growth = growth_to_settle(total, count, held);
    } else if (!proven && heavy && opposed) {
        found.ratio = ratio_hull(typical, total);
        found.verdict = verdict_of(found.ratio, held);
        if (found.verdict == VERDICT_UNSURE)
            found.growth = growth_to_settle(total, count, held);
    } else if (found.verdict == VERDICT_UNSURE) {
        found.growth = growth_to_settle(found.ratio, count, held);
    }
    return found;
}

// No interval can speak of a state that no run has met, however well the runs agree.
judgement verdict_judge(const generation_ratio *generations, size_t count, standard held) {
    judgement found = judge(generations, count, held);
    size_t rounds = 0;
    for (size_t i = 0; i < count; i++)
        rounds += generations[i].rounds;
    found.confidence = held.confidence;
    if (rounds < held.rounds) {
        found.confidence = 1 - pow(ESCAPE_CHANCE, (double)rounds);
        found.verdict = VERDICT_UNSURE;
        found.growth = fmax(found.growth, (double)held.rounds / (double)rounds);
    }
    return found;
}
