// A variant's memory in a result: its peak, and what is still resident after a rest.
#pragma once

#include "result/result.h"
#include "stats/footprint.h"

// The names of a measure's fields.
typedef struct {
    const char *name;
    const char *most, *least, *processes, *is_a_bound, *ratio, *verdict;
    const char *live; // what the workload itself held at that moment
} memory_measure;

enum { MEMORY_PEAK, MEMORY_RESIDENT, MEMORY_MEASURES };
extern const memory_measure memory_measures[MEMORY_MEASURES];

#define FOR_EACH_MEASURE(measure)                                                                  \
    for (const memory_measure *measure = memory_measures; /* NOLINT(bugprone-macro-parentheses) */ \
         (measure) < memory_measures + MEMORY_MEASURES; (measure)++)

// Adds one process's figure, unless that is 0. Gives whether it is the largest so far.
bool memory_note(json_t *variant, const memory_measure *measure, double bytes);
// Gives the case's variants their ratios and verdicts.
void memory_conclude(json_t *entry);

// False unless it comes from enough processes for a verdict.
bool get_footprint(footprint *found, const json_t *variant, const memory_measure *measure);
// Its figure over the baseline's. NAN for the baseline, or if either is unknown or a bound.
double memory_ratio(const json_t *entry, const json_t *variant, const memory_measure *measure);
// Whether it was measured after a rest.
bool has_rested(const json_t *variant);
// The first such variant, or NULL.
const json_t *case_rested(const json_t *entry);
