// Centres and intervals.
#pragma once

#include <stddef.h>

typedef struct {
    double value, low, high;
} interval;

// Both sort `values`. There is at least one.
double stats_quantile(double *values, size_t count, double share);
double stats_median(double *values, size_t count);

// The t for which Student's distribution has this much of its weight within +-t.
double stats_student_t(double confidence, size_t degrees);
// The same for the normal distribution.
double stats_normal_z(double confidence);

// An interval for the centre of at least two independent values, which it sorts. From ten values
// on it trims each end (Tukey and McLaughlin), so a disturbed few do not widen it.
interval stats_centre(double *values, size_t count, double confidence);

// An interval for log(sum of `over` / sum of `under`), from at least two independent pairs.
// Nothing is trimmed.
interval stats_log_quotient(const double *over, const double *under, size_t count,
                            double confidence);

// Wilson's interval for the rate behind `hits` in `tries`.
interval stats_rate(size_t hits, size_t tries, double confidence);

// Arithmetic on intervals of ratios. The two of a product are independent.
interval ratio_of_logs(interval logs);
interval ratio_product(interval a, interval b);
interval ratio_inverse(interval ratio);
// `a`, stretched to cover `b` too.
interval ratio_hull(interval a, interval b);
