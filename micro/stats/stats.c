#include "stats/stats.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

static int compare_doubles(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

double stats_quantile(double *values, size_t count, double share) {
    qsort(values, count, sizeof *values, compare_doubles);
    double place = share * (double)(count - 1), below = values[(size_t)place];
    return below + (place - floor(place)) * (values[(size_t)ceil(place)] - below);
}

double stats_median(double *values, size_t count) {
    return stats_quantile(values, count, 0.5);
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

double stats_normal_z(double confidence) {
    double low = 0, high = 40;
    for (int step = 0; step < 50; step++) {
        double middle = (low + high) / 2;
        *(erfc(middle / M_SQRT2) > 1 - confidence ? &low : &high) = middle;
    }
    return high;
}

interval stats_centre(double *values, size_t count, double confidence) {
    enum { ENOUGH_TO_TRIM = 10 };
    qsort(values, count, sizeof *values, compare_doubles);
    size_t cut = count >= ENOUGH_TO_TRIM ? count / 5 : 0, inner = count - 2 * cut;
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

interval stats_log_quotient(const double *over, const double *under, size_t count,
                            double confidence) {
    double above = 0, below = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        above += over[i];
        below += under[i];
    }
    for (size_t i = 0; i < count; i++)
        squares += pow(over[i] / above - under[i] / below, 2);
    double centre = log(above / below);
    double reach = stats_student_t(confidence, count - 1) *
                   sqrt(squares * (double)count / (double)(count - 1));
    return (interval){centre, centre - reach, centre + reach};
}

interval stats_rate(size_t hits, size_t tries, double confidence) {
    double n = (double)tries, rate = (double)hits / n;
    double pull = pow(stats_normal_z(confidence), 2) / n;
    double centre = rate + pull / 2, reach = sqrt(pull * rate * (1 - rate) + pull * pull / 4);
    return (interval){rate, fmax((centre - reach) / (1 + pull), 0), (centre + reach) / (1 + pull)};
}

interval ratio_of_logs(interval logs) {
    return (interval){exp(logs.value), exp(logs.low), exp(logs.high)};
}

interval ratio_product(interval a, interval b) {
    double value = a.value * b.value;
    return (interval){value, value / exp(hypot(log(a.value / a.low), log(b.value / b.low))),
                      value * exp(hypot(log(a.high / a.value), log(b.high / b.value)))};
}

interval ratio_inverse(interval ratio) {
    return (interval){1 / ratio.value, 1 / ratio.high, 1 / ratio.low};
}

interval ratio_hull(interval a, interval b) {
    return (interval){a.value, fmin(a.low, b.low), fmax(a.high, b.high)};
}
