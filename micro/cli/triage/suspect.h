// What is being triaged: a variant of a case, or a whole program.
#pragma once

#include "cli/commands.h"
#include "report/triage.h"

// Each looks for the failure. If there is one it fills the caller's part of `work`, and sets its
// `failure`. Otherwise `failure` says what was tried, or why that was skipped.
status triage_find_in_case(triage *work, const arguments *given, reason *why);
status triage_find_in_program(triage *work, const arguments *given, reason *why);

// After triage_conduct, if there was a failure.
triage_words triage_describe_case(const triage *work);
triage_words triage_describe_program(const triage *work);

// For --once and --under. Gives the exit status.
int triage_run_program_once(const arguments *given);

// Adds a switch for each --env, with all of its values.
status triage_read_variables(triage *work, const arguments *given, reason *why);
// Leaves each switch only the values that differ from the point's.
void triage_drop_own_values(triage *work, const settings *own);
