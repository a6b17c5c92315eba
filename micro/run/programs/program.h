// One command: building it, running it once, and judging that run.
#pragma once

#include "run/case_run.h"
#include "run/programs/input.h"
#include "run/programs/phases.h"

// Commands that name this variable get a folder for each combination, and so one build of each.
#define BUILD_DIR_VARIABLE "ASSAY_BUILD_DIR"

// What the programs of every case in a workspace share.
typedef struct program_cache {
    const char *folder;                               // for outputs and builds
    const char *output, *errors, *expected, *chatter; // files in it
    phase_reader phases;
    program_input input;
    const char *expected_of; // the variant whose output the others must match, or NULL
    uint64_t expected_digest, expected_errors;
    text_list built;       // the variants that have a build, in order of their folders
    const char *inputs_of; // the suite's program whose inputs are in place, or NULL
} program_cache;

// Its processes are made once, since there may be thousands of runs.
typedef struct {
    case_run *run;
    variant_run *variant;
    process_spec command, prepare, check, build, tidy;
    const char *build_folder;
    bool is_new;      // nothing has been built in that folder
    bool passed_gate; // so any failure is of a later run
    bool has_orphans;
    double build_ns;
    const event_set *events; // that its runs now count into the tally, or NULL
    event_tally *tally;
    launch_result last;
    readings phases; // of the last run
} program;

void program_open(program *own, case_run *run, variant_run *one, bool through_shell);

// Each gives false once it has failed the variant, or refused the whole case.
bool program_build(program *own);
// The first run, which sets the expected output if there is none yet.
bool program_gate(program *own);
// `spec` is its command, perhaps under a wrapper that makes it so many times slower.
bool program_run(program *own, const process_spec *spec, double time_factor);
bool program_fail(program *own, const char *why, const char *last_words);
