// A probe learns more about a variant that has passed its gate, from further runs that are not
// timed. It knows nothing of what runs the variant, and the runners know nothing of it.
#pragma once

#include "probe/events.h"
#include "result/result.h"

struct variant_run;

// What a runner offers. A call that gives false has recorded a failure in the variant.
typedef struct {
    // Runs the measured region for a while, with those events counted.
    bool (*count)(void *runner, struct variant_run *one, const event_set *events,
                  event_tally *tally);
    // Runs it under the command `wrapper`, with two batches of `warm_up` iterations and then one of
    // `measured`, which may be 0, and gives that one's units. A whole program simply runs once.
    bool (*wrap)(void *runner, struct variant_run *one, const text_list *wrapper, uint64_t warm_up,
                 uint64_t measured, uint64_t *units);
} probe_access;

typedef struct {
    probe_access access;
    void *runner;
    struct variant_run *variant;
    const case_plan *owner;
    size_t place; // among its variants
} probe_target;

typedef struct {
    const char *name;
    bool sees_gpu;
    // Before any work. Leaves `state` NULL if the options do not ask for this probe.
    status (*open)(void **state, const run_options *options, json_t *context, text_list *warnings,
                   reason *why);
    // Adds to the variant's fields in the result. It fails only for a fault of its own.
    status (*observe)(void *state, const probe_target *target, json_t *fields, reason *why);
} probe;

extern const probe counter_probe, cachegrind_probe;
