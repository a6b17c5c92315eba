// Whole programs as contenders. Every run is checked, and each is a fresh process.
#pragma once

#include "harness/cachegrind.h"
#include "harness/input.h"
#include "harness/phases.h"

// Commands that name this variable get a folder for each combination, and so one build of each.
#define BUILD_DIR_VARIABLE "ASSAY_BUILD_DIR"

// The trials of one `assay cmd` share it.
typedef struct command_setup {
    const char *line;                    // assay's own, for replays
    const char *prepare, *check, *build; // shell commands, or NULL
    int warm_ups;                        // after the gate's run; -1 if not given
    phase_reader phases;
    uint64_t stream_bytes; // the most that a run may print to each stream
    program_input input;

    const char *folder;      // for outputs and builds
    const char *expected_of; // the contender whose output the others must match, or NULL
    uint64_t expected_digest, expected_errors;
    text_list built; // the contenders that have a build, in order of their folders
} command_setup;

// What stands in for a declared case.
extern const assay_case command_case;

// Makes the folder, and takes the input. `input` is the value of --input, or NULL.
status commands_open(command_setup *setup, const char *input, reason *why);
void commands_close(command_setup *setup);

// Whether every change of contender needs a new build.
bool commands_build_in_place(const command_setup *setup, const char *command);

// `cachegrind` may be NULL.
void commands_race(trial *run, const cachegrind_setup *cachegrind);
