// The commands and their options, for the parser, the help, the manual page and completion.
#pragma once

#include "cli/arguments.h"

typedef enum {
    VARIANTS,
    TWO_VARIANTS,
    ONE_VARIANT,
    SUSPECT,
    PROGRAM,
    SET,
    TRIAGE_SET,
    ENV,
    SEED,
    TIME,
    WHOLE_TIME,
    TRIAL_TIME,
    TRIAGE_TIME,
    TRIALS,
    MARGIN,
    COUNTERS,
    INPUT,
    STREAM_LIMIT,
    CHECK,
    PREPARE,
    WARM_UP,
    PHASE,
    PHASE_UNIT,
    ABLATE,
    BUILD,
    CACHEGRIND,
    THRESHOLD,
    COUNT_THRESHOLD,
    MARKDOWN,
    FORMAT,
    JSON,
    LOAD,
    TIMEOUT,
    RUN_TIMEOUT,
    CPUS,
    CLAUSE,
    COUNT,
    ONCE,
    UNDER,
    FAIL_IF_SLOWER,
    CACHE,
    JOBS,
    LIBRARY,
    REPLAY,
    OUT,
    OUTPUT,
    REPORT_OUTPUT,
    DEVICE,
    FUZZ_DEVICE,
    ALLOW_STALE,
    VERBOSE,
    HELP,
    OPTION_COUNT,
} option_id;

typedef struct {
    command id;
    const char *name, *operand, *help, *example;
    size_t files; // if not 0, it takes exactly this many operands
} command_syntax;

typedef struct {
    const char *name;
    const char *value; // NULL for a flag; one in square brackets may be left out
    const char *help;
    int commands;
} option_syntax;

// The list ends at one with no name.
extern const command_syntax commands[];
extern const option_syntax options[OPTION_COUNT];

// NULL if there is none.
const command_syntax *syntax_of(command which);
const command_syntax *syntax_named(const char *name);
