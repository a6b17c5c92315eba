// The centre of values that come in independent clusters, as rounds do in generations.
#pragma once

#include "stats/stats.h"

enum { CLUSTER_QUANTILES = 8 };

// Any number of values, as their median and the distances from it of evenly spaced quantiles.
typedef struct {
    double median, offsets[CLUSTER_QUANTILES];
} cluster;

// Sorts the values. There is at least one.
cluster cluster_of(double *values, size_t count);

// Each cluster weighs the same, and there are at least two. With enough of them the interval is a
// sign test's, softened near the centre, and assumes only that the noise is symmetric. With few it
// is stats_centre's, of their medians.
interval clusters_centre(const cluster *clusters, size_t count, double confidence);
