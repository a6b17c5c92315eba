// The commands. Each gives the exit status.
#pragma once

#include "cli/arguments.h"
#include "harness/conduct.h"
#include "harness/plan.h"
#include "harness/process.h"

enum { EXIT_FINE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_SLOWER = 3 };

int command_list(const arguments *given);
int command_measure(const arguments *given, measurement what);
int command_ablate(const arguments *given);
int command_triage(const arguments *given);
int command_cmd(const arguments *given);
int command_compare(const arguments *given);
int command_report(const arguments *given);
int command_calibrate(const arguments *given);
int command_doctor(void);
int command_record(const arguments *given);
int command_fuzz(const arguments *given);
int command_prove(const arguments *given);
int command_verify(const arguments *given);
int command_unsafe_setup(const arguments *given);
int command_scoreboard(const arguments *given);
// For check, run or cachegrind with --under.
int command_alone(const arguments *given);
// Prints the words that could end a command line. `words` follow the program's name.
int command_complete(int count, char **words);

// Conducts every trial, prints its table and keeps the result file. The trials then hold their
// figures, except for those after an interrupt or a refused input.
int conduct_plan(const arguments *given, const plan *work, measurement what);

// For a program that ran attached to the terminal: says how it ended, unless that was well.
int attached_status(int wait_status);

// Runs a whole program that way, with the user's --input and --under. Gives the exit status.
int run_attached(process_spec spec, const arguments *given);

// Prints "assay: ..." on stderr, and gives EXIT_USAGE.
int complain(const char *message);
