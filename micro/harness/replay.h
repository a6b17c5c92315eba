// Command lines that run a trial again.
#pragma once

#include "harness/trial.h"

// `verb` is assay's command and `variants` the value of --variants. `timed` adds what only timing
// needs.
char *replay_command(const trial *run, const char *verb, const char *variants, bool timed);
