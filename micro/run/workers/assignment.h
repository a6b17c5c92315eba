// What a worker is told, and how it is started.
#pragma once

#include "process/process.h"
#include "run/case_run.h"

void assignment_write(mailbox *box, const case_run *run, const variant_run *one);

// With its switches in the environment, but no preload and no descriptors. `under` is a command to
// run it under, or NULL.
process_spec assignment_process(const case_run *run, const variant_run *one,
                                const text_list *under);
