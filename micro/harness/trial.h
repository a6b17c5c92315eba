// A trial is one case at one choice of parameters, with the variants that race in it and all that
// is learnt about them.
#pragma once

#include "harness/binary.h"
#include "harness/mailbox.h"
#include "harness/text.h"

// What the user asked for.
typedef struct {
    const char *program; // as it was invoked, for replay commands
    const char *pattern; // NULL for the default set
    text_list variants, sets;
    const char *cpus;   // as they were given, or NULL
    const char *clause; // the only one to run, or NULL
    uint64_t seed;
    double seconds;         // of timing, for each trial; 0 if not given
    double timeout_seconds; // for each callback; 0 leaves it to the case
} request;

typedef enum {
    VERDICT_NONE,
    VERDICT_BASELINE,
    VERDICT_FASTER,
    VERDICT_SLOWER,
    VERDICT_SAME,
    VERDICT_UNSURE,
} verdict;

typedef struct {
    double value, low, high;
} interval;

// The last bytes that a variant's workers printed.
typedef struct {
    char bytes[1 << 16];
    size_t length, dropped;
} transcript;

typedef struct {
    const char *function;
    double instructions; // a unit
} function_cost;

typedef struct {
    const char *name;              // as the user wrote it
    const assay_variant *declared; // NULL for a library
    settings switches;             // those that were given
    const binary *preload, *module, *malloc_provider;

    gate_outcome gate;
    const char *reason, *replay;
    bool hung;
    text_list warnings; // about clauses other than the reason
    bool has_digest;
    uint64_t digest;
    figures facts;
    transcript *output;
    const char *last_words; // what the worker that failed printed, or NULL

    // Only for a variant that passed.
    verdict verdict;
    double ns_per_unit;
    interval ratio;
    bool judged_on_totals; // rare stalls made the typical batch misleading
    figures phases;        // nanoseconds a unit
    double page_faults;    // a unit
    double peak_bytes;     // of its largest worker
    double *generation_ns; // each generation's median time a unit

    figures counts; // simulated, a unit
    function_cost *functions;
    size_t function_count;
    const char *raw_counts_path;
} contender;

typedef struct {
    const request *asked;
    const assay_case *declared;
    const binary *library; // that the case was loaded from, or NULL
    settings params;       // all of them
    contender *contenders;
    size_t contender_count;
    text_list context;   // keys and texts in turn
    const char *refused; // why its input could not be used, or NULL
    bool empty;          // its loop has no units to measure
    size_t cores;        // that its workers run on
    size_t generations;
    double confidence;
} trial;

static inline bool contender_is_resident(const contender *one) {
    return one->declared && one->declared->flags & ASSAY_GPU;
}

// Of timing. Unless the user chose it, a second for each variant and two at least.
static inline double trial_seconds(const trial *run) {
    double usual = run->contender_count > 2 ? (double)run->contender_count : 2;
    return run->asked->seconds > 0 ? run->asked->seconds : usual;
}

// The first that passed, or NULL.
static inline const contender *trial_baseline(const trial *run) {
    for (size_t i = 0; i < run->contender_count; i++)
        if (run->contenders[i].gate == GATE_PASS)
            return &run->contenders[i];
    return NULL;
}
