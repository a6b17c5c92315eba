// What a worker is told, and how it is started.
#pragma once

#include "harness/process.h"
#include "harness/trial.h"

void assignment_write(mailbox *box, const trial *run, const contender *one);

// NAME=VALUE for each switch that reaches it as a variable.
text_list assignment_environment(const contender *one);

// With its switches in the environment, but no preload and no descriptors. `under` is a command to
// run it under, or NULL.
process_spec assignment_process(const trial *run, const contender *one, const text_list *under);
