// From timings to a verdict. docs/method.md gives the reasoning.
#pragma once

#include "harness/trial.h"

// Sorts `values`. There is at least one.
double stats_median(double *values, size_t count);

// The t for which Student's distribution has this much of its weight within +-t.
double stats_student_t(double confidence, size_t degrees);

// An interval for the centre of at least two independent values, which it sorts. From ten values
// on it trims a fifth from each end (Tukey and McLaughlin), so a disturbed few do not widen it.
interval stats_centre(double *values, size_t count, double confidence);

verdict stats_verdict(interval ratio);

// One generation's two estimates of a variant's log-ratio to the baseline.
typedef struct {
    double typical; // the median over its rounds, in wall time
    double total;   // of summed CPU time, which counts rare stalls; NAN where that means nothing
} log_ratios;

// Sets the ratio, the verdict and whether totals decided it.
void stats_judge(contender *one, const log_ratios *generations, size_t count, double confidence);
