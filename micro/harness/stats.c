#include "harness/stats.h"

#include <math.h>
#include <stdlib.h>

static const double SAME_MARGIN = 0.01;
// Smaller effects come and go with where code and data happen to lie.
static const double EFFECT_MIN = 0.005;

static int compare_doubles(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double stats_median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

// The weight within +-sqrt(degrees) tan(angle): the integral of cos^(degrees - 1), by the usual
// reduction formula, over its value at a right angle.
static double student_weight(double angle, size_t degrees) {
    double sine = sin(angle), cosine = cos(angle);
    bool odd = degrees % 2 != 0;
    double part = odd ? angle : sine, whole = odd ? M_PI / 2 : 1,
           power = odd ? cosine : cosine * cosine;
    for (size_t exponent = odd ? 2 : 3; exponent < degrees; exponent += 2) {
        double n = (double)exponent;
        part = (power * sine + (n - 1) * part) / n;
        whole *= (n - 1) / n;
        power *= cosine * cosine;
    }
    return part / whole;
}

double stats_student_t(double confidence, size_t degrees) {
    double low = 0, high = M_PI / 2;
    for (int step = 0; step < 50; step++) {
        double middle = (low + high) / 2;
        *(student_weight(middle, degrees) < confidence ? &low : &high) = middle;
    }
    return sqrt((double)degrees) * tan(high);
}

interval stats_centre(double *values, size_t count, double confidence) {
    qsort(values, count, sizeof *values, compare_doubles);
    size_t cut = count >= 10 ? count / 5 : 0, inner = count - 2 * cut;
    double floor = values[cut], ceiling = values[count - 1 - cut], sum = 0, squares = 0;
    for (size_t i = cut; i < count - cut; i++)
        sum += values[i];
    double clamped_mean = (sum + (double)cut * (floor + ceiling)) / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(fmin(fmax(values[i], floor), ceiling) - clamped_mean, 2);
    double centre = sum / (double)inner;
    double reach =
        stats_student_t(confidence, inner - 1) * sqrt(squares / (double)(inner * (inner - 1)));
    return (interval){centre, centre - reach, centre + reach};
}

verdict stats_verdict(interval ratio) {
    if (ratio.low >= 1 - SAME_MARGIN && ratio.high <= 1 + SAME_MARGIN)
        return VERDICT_SAME;
    if (ratio.low > 1 && ratio.value > 1 + EFFECT_MIN)
        return VERDICT_SLOWER;
    if (ratio.high < 1 && ratio.value < 1 - EFFECT_MIN)
        return VERDICT_FASTER;
    return VERDICT_UNSURE;
}

void stats_judge(contender *one, const log_ratios *generations, size_t count, double confidence) {
    double *values = keep(count, sizeof *values);
    if (!isnan(generations[0].total)) {
        for (size_t i = 0; i < count; i++)
            values[i] = generations[i].total - generations[i].typical;
        interval stalls = stats_centre(values, count, confidence);
        one->judged_on_totals = stalls.low > SAME_MARGIN || stalls.high < -SAME_MARGIN;
    }
    for (size_t i = 0; i < count; i++)
        values[i] = one->judged_on_totals ? generations[i].total : generations[i].typical;
    interval logs = stats_centre(values, count, confidence);
    one->ratio = (interval){exp(logs.value), exp(logs.low), exp(logs.high)};
    one->verdict = stats_verdict(one->ratio);
}
