#include "stats/clusters.h"

#include "base/testing.h"
#include "testing/normal.h"

enum { CLUSTERS_MAX = 80, ROUNDS_MAX = 16 };

typedef struct {
    size_t count, rounds;
    double luck, noise;    // of a cluster, and of a value
    unsigned wild_percent; // of the values, which are far off either way
} shape;

static interval centre_of(rng *generator, shape made, double confidence, double *medians) {
    cluster clusters[CLUSTERS_MAX];
    for (size_t i = 0; i < made.count; i++) {
        double values[ROUNDS_MAX], luck = made.luck * normal(generator);
        for (size_t j = 0; j < made.rounds; j++)
            values[j] = luck + normal(generator) *
                                   (rng_below(generator, 100) < made.wild_percent ? 1 : made.noise);
        clusters[i] = cluster_of(values, made.rounds);
        medians[i] = clusters[i].median;
    }
    return clusters_centre(clusters, made.count, confidence);
}

Test(clusters, intervals_miss_as_often_as_they_say_whatever_the_values_share) {
    static const shape shapes[] = {
        {20, 1, 0, 0.01}, {24, 16, 0.01, 0.001}, {30, 2, 0.01, 0.01, 30}, {8, 3, 0.01, 0.01}};
    rng generator = rng_stream(1, 0);
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        int misses = 0;
        for (int round = 0; round < 500; round++) {
            interval found = centre_of(&generator, shapes[i], 0.9, (double[CLUSTERS_MAX]){0});
            misses += found.low > 0 || found.high < 0;
        }
        cr_assert(misses > 30 && misses < 75, "%d misses in 500 with shape %zu", misses, i);
    }
}

Test(clusters, one_wild_value_does_not_spoil_its_pair) {
    rng generator = rng_stream(1, 0);
    double medians[CLUSTERS_MAX];
    interval pooled = centre_of(&generator, (shape){CLUSTERS_MAX, 2, 0, 0.01, 30}, 0.999, medians);
    interval apart = stats_centre(medians, CLUSTERS_MAX, 0.999);
    cr_assert(pooled.low < 0 && pooled.high > 0);
    cr_assert_lt(4 * (pooled.high - pooled.low), apart.high - apart.low);
}

Test(clusters, equal_values_have_that_centre) {
    cluster clusters[CLUSTERS_MAX];
    for (size_t i = 0; i < CLUSTERS_MAX; i++)
        clusters[i] = cluster_of((double[]){0.25, 0.25, 0.25}, 3);
    interval found = clusters_centre(clusters, CLUSTERS_MAX, 0.999);
    cr_assert(found.value == 0.25 && found.low == 0.25 && found.high == 0.25);
}
