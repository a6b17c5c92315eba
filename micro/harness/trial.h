// A trial is one case at one choice of parameters, with the variants that race in it and all that
// is learnt about them.
#pragma once

#include "harness/binary.h"
#include "harness/count_list.h"
#include "harness/mailbox.h"
#include "harness/text.h"
#include "harness/verdict.h"

enum { CONTENDERS_MAX = 32 };

// What the user asked for.
typedef struct {
    const char *program; // as it was invoked, for replay commands
    const char *pattern; // NULL for the default set
    text_list variants, sets;
    const char *cpus;   // as they were given, or NULL
    const char *clause; // the only one to run, or NULL
    uint64_t count;     // if not 0, the gate is that many iterations and their check, and no clause
    uint64_t seed;
    double seconds;         // of timing, for each trial; 0 if not given
    double timeout_seconds; // for each callback; 0 leaves it to the case
    double margin;          // of `same`, as a fraction; 0 if not given
    const char *counters;   // the names that were given, "" for the usual ones, or NULL for none
} request;

// The last bytes that a variant's workers printed.
typedef struct {
    char bytes[1 << 16];
    size_t length, dropped;
} transcript;

typedef struct {
    const char *function;
    double instructions; // a unit
} function_cost;

// Extra work that a variant does and is not credited with, to see whether it is found.
typedef struct {
    double share;        // of its work
    double lump_seconds; // how much is put off and then done at once, or 0
} handicap;

typedef struct {
    const char *name;              // as the user wrote it
    const assay_variant *declared; // NULL for a malloc library
    settings switches;             // those that were given
    const binary *preload, *module, *malloc_provider;
    const binary *build;   // another build of the library that the case is from, or NULL
    bool uses_gpu;         // its `open` said so
    const char *command;   // for a whole program, whose switches are environment variables
    const binary *program; // that the command starts with, if that is known
    handicap planted;

    gate_outcome gate;
    const char *reason, *replay;
    bool hung;
    uint64_t gated_units; // that the gate's loop came to
    text_list warnings;   // about clauses other than the reason
    bool has_digest;
    uint64_t digest;
    figures facts;
    text_list variables_read; // by name, in the gate
    text_list inherited;      // NAME=VALUE for those that came from around assay
    transcript *output;
    const char *last_words; // what the worker that failed printed, or NULL

    // Only for a variant that passed.
    verdict verdict;
    double ns_per_unit; // the baseline's, times the ratio
    double median_ns;   // a unit, of its own rounds
    double mean_ns;     // likewise
    interval ratio;
    double confidence;     // of that interval
    bool too_few_runs;     // for the confidence that was wanted
    bool judged_on_totals; // rare stalls made the typical batch misleading
    bool separate_build;   // from the baseline, so link layout differs too
    double settle_seconds; // if unsure, the further --time that would settle it; may be infinite
    figures phases;        // nanoseconds a unit
    figures rival_phases;  // the baseline's, while it raced this one
    double rival_ns;       // likewise its time a unit
    double yardstick_ns;   // how fast the machine was meanwhile
    double units;          // that were timed
    double cpu_ns;         // a unit
    double page_faults;    // a unit
    double peak_bytes;     // of its largest worker; 0 if not known
    bool peak_is_a_bound;  // it was that or less
    bool peak_from_case;   // which measured it in the gate
    double *generation_ns; // each generation's median time a unit
    size_t generations, rounds;

    count_list counts;
    function_cost *functions;
    size_t function_count;
    const char *raw_counts_path;
} contender;

// The memory file that a case's `prepare` fills, and the output that belongs to it.
typedef struct {
    int descriptor; // 0 until it is opened
    bool prepared;
    const char *expected_of; // the first variant that passed with a digest, or NULL
    uint64_t expected_digest;
} case_input;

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
    size_t cores_wanted; // by its parameters, or 0 if it takes what there is

    // All of these may be left zero.
    size_t comparisons; // in the whole run, which share the chance of a wrong verdict
    double seconds;     // of timing, in place of the request's
    bool in_heats;      // the variants meet the baseline one by one, so only two are ever alive
    const char *stage;  // what tells it from other trials of the same case and parameters
    case_input *input;  // that it shares with those, and leaves open
    struct command_setup *commands; // if its contenders are whole programs
    const event_list *events;       // to count once it is timed
} trial;

static inline bool contender_is_resident(const contender *one) {
    return one->uses_gpu || (one->declared && one->declared->flags & ASSAY_GPU);
}

// The one that its workers take the case from, or NULL.
static inline const binary *contender_library(const trial *run, const contender *one) {
    return one->build ? one->build : run->library;
}

// The user's shared object that stands as the variant, or NULL.
static inline const binary *contender_file(const contender *one) {
    if (one->build || !one->declared)
        return one->build ? one->build : one->preload;
    return one->declared->flags & ASSAY_LIBRARY ? one->module : NULL;
}

// Of timing. Unless the user chose it, a second for each variant and two at least.
static inline double trial_seconds(const trial *run) {
    double usual = run->contender_count > 2 ? (double)run->contender_count : 2;
    return run->seconds > 0 ? run->seconds : run->asked->seconds > 0 ? run->asked->seconds : usual;
}

// Those that it will make, unless more of its variants drop out.
static inline size_t trial_comparisons(const trial *run) {
    size_t passing = 0;
    for (size_t i = 0; i < run->contender_count; i++)
        passing += run->contenders[i].gate == GATE_PASS;
    return passing > 0 ? passing - 1 : 0;
}

static inline standard trial_standard(const trial *run) {
    return standard_for(run->comparisons ? run->comparisons : trial_comparisons(run),
                        run->asked->margin);
}

// The first that passed, or NULL.
static inline const contender *trial_baseline(const trial *run) {
    for (size_t i = 0; i < run->contender_count; i++)
        if (run->contenders[i].gate == GATE_PASS)
            return &run->contenders[i];
    return NULL;
}
