// From timings to a verdict. docs/method.md gives the reasoning.
#pragma once

#include <stdbool.h>

#include "stats/clusters.h"

typedef enum {
    VERDICT_NONE,
    VERDICT_BASELINE,
    VERDICT_FASTER,
    VERDICT_SLOWER,
    VERDICT_SAME,
    VERDICT_UNSURE,
} verdict;

const char *verdict_name(verdict judged);

// How far merely moving code often changes its time. It can go as far as the second, or the third
// if it moves within a cache line.
#define LAYOUT_EFFECT 0.012
#define ALIGNED_LAYOUT_EFFECT 0.04
#define UNALIGNED_LAYOUT_EFFECT 0.1

// What a comparison is held to.
typedef struct {
    double confidence;
    double margin; // of `same`
    double floor;  // that the interval must clear for `faster` or `slower`
    size_t rounds; // with fewer, a slow state that comes in one run of six might not have been met
} standard;

// For one of `comparisons` within a build. A margin of 0 stands for the usual one.
standard standard_for(size_t comparisons, double margin);

// A race that goes on until its verdicts are settled is judged up to this many times. Each look is
// a chance to be wrong, so they share the one that `held` allows.
enum { LOOKS = 5 };
standard standard_at_look(standard held, size_t look);

verdict verdict_of(interval ratio, standard held);

// What one generation saw of a variant and the baseline.
typedef struct {
    cluster logs;        // of its rounds' ratios
    double ours, theirs; // the time a unit that each was busy, rare stalls included
    size_t rounds;
} generation_ratio;

typedef struct {
    interval ratio;
    double confidence; // less than was wanted, if there were too few rounds for that
    verdict verdict;
    bool on_totals; // rare stalls made the typical batch misleading
    double growth;  // if unsure, how many times as long a run would settle it; may be infinite
} judgement;

// There are at least two generations.
judgement verdict_judge(const generation_ratio *generations, size_t count, standard held);
