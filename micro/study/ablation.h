// Which of several switches made the difference, from races of their combinations.
#pragma once

#include "result/read.h"

enum { ABLATED_MAX = 16, SUSPECTS_MAX = 4, PAIRS_MAX = SUSPECTS_MAX * (SUSPECTS_MAX - 1) / 2 };

// A bit for each switch, set where it is as in AFTER.
typedef uint32_t combination;

typedef struct {
    const char *name;
    const char *before, *after;    // NULL for an environment variable that is not set
    const variant_result *added;   // to BEFORE, against which it raced
    const variant_result *removed; // from AFTER, likewise; NULL if it is the only switch
    bool interacts;                // those two disagree
} ablated_switch;

typedef struct {
    size_t first, second;
    const variant_result *together; // added to BEFORE
    interval expected;              // if they were independent
    bool interacts;
} switch_pair;

typedef struct {
    size_t count;
    ablated_switch switches[ABLATED_MAX];
    const variant_result *before, *after;    // as they raced each other
    const variant_result *after_as_baseline; // of those with a switch removed
    size_t pair_count;
    switch_pair pairs[PAIRS_MAX];
    double margin;

    combination best;
    const json_t *confirmation; // the case that has the best as its baseline, or NULL
    const variant_result *before_again, *after_again; // in it, unless they are the best or failed
} ablation;

static inline combination ablation_all(const ablation *study) {
    return ((combination)1 << study->count) - 1;
}

static inline combination pair_combination(const switch_pair *pair) {
    return (combination)1 << pair->first | (combination)1 << pair->second;
}

// Whether it has a ratio, and whether that is faster or slower. It may be NULL.
bool variant_is_judged(const variant_result *one);
bool variant_differs(const variant_result *one);

// Once each switch is measured: marks those that interact, and lists the pairs worth measuring.
void ablation_find_suspects(ablation *study);
// Once those are measured.
void ablation_judge_pairs(ablation *study);

// The combination that should be fastest. A switch that makes no difference stays as in AFTER.
combination ablation_predict_best(const ablation *study);
// The fastest of those that were measured.
combination ablation_measured_best(const ablation *study);
// Whether the confirmation passed, and nothing in it was faster.
bool ablation_is_confirmed(const ablation *study);

// The switches' places, from the one that does the most harm.
void ablation_rank(const ablation *study, size_t *places);

// As a result's "ablation". `title` is the case with its parameters.
json_t *ablation_section(const ablation *study, const char *title);
