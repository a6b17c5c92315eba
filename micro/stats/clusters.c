#include "stats/clusters.h"

#include <glib.h>
#include <math.h>

// A value's vote is nearly all cast at this share of the median deviation. Timings have a sharp
// peak and long tails, which favour a small share; normal noise would favour a large one.
static const double SOFTNESS = 0.5, SOFTNESS_MIN = 1e-12;
enum { ENOUGH_TO_VOTE = 20, HALVINGS = 40 };

cluster cluster_of(double *values, size_t count) {
    cluster made = {stats_median(values, count)};
    for (size_t i = 0; i < CLUSTER_QUANTILES; i++)
        made.offsets[i] = values[(2 * i + 1) * count / CLUSTER_QUANTILES / 2] - made.median;
    return made;
}

typedef struct {
    const cluster *clusters;
    size_t count;
    double softness, least, most;
} ballot;

static ballot ballot_of(const cluster *clusters, size_t count) {
    size_t total = count * CLUSTER_QUANTILES;
    g_autofree double *values = g_new(double, total);
    for (size_t i = 0; i < total; i++) {
        const cluster *own = &clusters[i / CLUSTER_QUANTILES];
        values[i] = own->median + own->offsets[i % CLUSTER_QUANTILES];
    }
    double median = stats_median(values, total);
    ballot made = {clusters, count, 0, values[0], values[total - 1]};
    for (size_t i = 0; i < total; i++)
        values[i] = fabs(values[i] - median);
    made.softness = fmax(SOFTNESS * stats_median(values, total), SOFTNESS_MIN);
    return made;
}

// Each value casts a vote between -1 and 1 on whether the centre is above `guess`. At the true
// centre a cluster's total is as likely to have one sign as the other, however its values depend on
// each other, so this quotient is nearly normal, with lighter tails.
static double lead_over(const ballot *votes, double guess) {
    double sum = 0, squares = 0;
    for (const cluster *own = votes->clusters; own < votes->clusters + votes->count; own++) {
        double total = 0;
        for (size_t i = 0; i < CLUSTER_QUANTILES; i++) {
            double distance = (own->median + own->offsets[i] - guess) / votes->softness;
            total += distance / sqrt(1 + distance * distance);
        }
        sum += total;
        squares += total * total;
    }
    return squares > 0 ? sum / sqrt(squares) : 0;
}

static double guess_with_lead(const ballot *votes, double lead, double low, double high) {
    for (int step = 0; step < HALVINGS; step++) {
        double middle = (low + high) / 2;
        *(lead_over(votes, middle) > lead ? &low : &high) = middle;
    }
    return (low + high) / 2;
}

interval clusters_centre(const cluster *clusters, size_t count, double confidence) {
    // Even a unanimous vote leads only by the root of the count.
    double z = stats_normal_z(confidence);
    if ((double)count < fmax(ENOUGH_TO_VOTE, 2 * z * z)) {
        g_autofree double *medians = g_new(double, count);
        for (size_t i = 0; i < count; i++)
            medians[i] = clusters[i].median;
        return stats_centre(medians, count, confidence);
    }
    ballot votes = ballot_of(clusters, count);
    double centre = guess_with_lead(&votes, 0, votes.least, votes.most);
    return (interval){centre, guess_with_lead(&votes, z, votes.least, centre),
                      guess_with_lead(&votes, -z, centre, votes.most)};
}
