// One case of a plan while it runs. Only run/ sees this; everything else sees its result.
#pragma once

#include "probe/probe.h"
#include "run/run.h"

// How much longer everything may take under a simulator.
enum { WRAPPED_SLOWDOWN = 100, PROBES_MAX = 2 };

struct workspace {
    json_t *context;
    text_list warnings;
    void *probe_states[PROBES_MAX]; // NULL for one that is not in use
    const char *clause_folder;      // or NULL
    struct worker_cache *workers;
    struct program_cache *programs;
};

typedef struct {
    gate_outcome outcome;
    const char *reason, *replay;
    const char *ending;     // of the process that failed: "hung", "crashed" or "status N"; or NULL
    const char *last_words; // that it printed, or NULL
    text_list warnings;
} gate_report;

// The last bytes that a variant's workers printed.
typedef struct {
    char bytes[1 << 16];
    size_t length, dropped;
} transcript;

typedef struct variant_run {
    const variant_plan *planned;
    gate_report gate;
    json_t *findings;         // its fields in the result, which count only if it passes to the end
    const binary *provider;   // of its malloc, or the program that its command starts with; or NULL
    transcript *output;       // or NULL
    text_list variables_read; // by name, in the gate
    bool uses_gpu;
    double mean_ns; // a unit, stalls included
} variant_run;

typedef struct {
    const plan *whole;
    const case_plan *planned;
    workspace *shared;
    json_t *result; // for the case's additions to the context
    variant_run *variants;
    const char *refused; // why its input could not be used, or NULL
    bool empty;          // its loop has no units to measure
    size_t cores;        // that it runs on
    size_t cores_wanted; // by its parameters, or 0 if it takes what there is
} case_run;

#define FOR_EACH_VARIANT(one, run)                                                                 \
    for (variant_run *one = (run)->variants; /* NOLINT(bugprone-macro-parentheses): declared */    \
         (one) < (run)->variants + (run)->planned->variant_count; (one)++)

static inline size_t variant_place(const case_run *run, const variant_run *one) {
    return (size_t)(one - run->variants);
}

// The library that its workers take the case from, or NULL.
static inline const binary *variant_library(const case_run *run, const variant_run *one) {
    return one->planned->build ? one->planned->build : run->planned->library;
}

// The user's code that it runs. Any may be NULL.
typedef struct {
    const binary *each[3];
} variant_files;

static inline variant_files variant_files_of(const case_run *run, const variant_run *one) {
    return (variant_files){{one->planned->preload, one->planned->module,
                            one->planned->command ? one->provider : variant_library(run, one)}};
}

// That library's path if it is a program, and so its own worker. Otherwise NULL.
static inline const char *variant_host(const case_run *run, const variant_run *one) {
    const binary *library = variant_library(run, one);
    return library && catalog_is_program(library->path) ? library->path : NULL;
}

static inline standard case_standard(const case_run *run) {
    return standard_for(plan_comparisons(run->whole), run->whole->options.margin);
}

variant_run variant_begin(const variant_plan *planned);
// Adds one process's peak memory. Gives whether that is the highest so far.
bool variant_note_peak(variant_run *one, double bytes);
// For a gate_report.
const char *ending_of(int wait_status, bool hung);

// The case as the result has it. `repeat` is the command that runs it again.
json_t *case_result(const case_run *run, const char *repeat);
