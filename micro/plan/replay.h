// Command lines that run a case of a plan again.
#pragma once

#include "plan/plan.h"

// With the command for that kind of run. `variants` is the value of --variants.
char *replay_command(const plan *whole, const case_plan *one, run_kind kind, const char *variants);
