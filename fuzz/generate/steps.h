// Steps of eight bytes, each a call to a preloaded allocator or a sweep of many, on real threads
// that take turns. The ledger judges every call. Stored inputs depend on all of their meanings.
#pragma once

#include "engine/choices.h"
#include "generate/preloaded.h"

// After one for each entry point.
enum {
    STEP_SWITCH_THREAD = ENTRIES,
    STEP_EXIT_THREAD,
    STEP_TRIM,
    STEP_FORK,
    STEP_BURST,
    STEP_FREE_MANY,
    STEP_SIZES,
    STEP_BOUNDARIES,
    STEP_ALIGNMENTS,
    STEP_CHURN,
    STEPS,
};

// A step over many calls takes its entry point from `slot[0]`, and its extent from `slot[1]`.
typedef struct {
    uint8_t kind, slot[2], alignment, size[4];
} call_step;

// The top five bits choose how many of the rest count, which leans toward small sizes.
size_t step_size(const call_step *next);

// For a target that gives the highest kinds meanings of its own.
typedef struct {
    uint8_t first_kind;
    void (*take)(const call_step *next);
} extra_steps;

// Once, before main.
void steps_prepare(char **arguments);
// `extra` may be NULL.
void steps_begin(choices input, const extra_steps *extra);
// In place of those that are left.
void steps_continue(choices input);
// Of all their requests so far.
size_t steps_bytes(void);
// Those that are left. The other threads then exit, and the blocks stay.
void steps_take_all(void);
bool steps_are_on_main_thread(void);
