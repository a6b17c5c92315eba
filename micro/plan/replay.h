// Command lines that run a case of a plan again.
#pragma once

#include "plan/plan.h"

// With the command for that kind of run. `variants` is the value of --variants.
char *replay_command(const plan *whole, const case_plan *one, run_kind kind, const char *variants);
// With all its variants, as it was run. A study's stage takes the whole study.
const char *replay_of_case(const plan *whole, const case_plan *one);
