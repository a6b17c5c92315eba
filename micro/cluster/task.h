// What a job does on its node.
#pragma once

#include "base/status.h"

// Runs the tasks of the batch's element that Slurm's variables name, but for those that are
// finished or have had all their tries.
status tasks_run(const char *folder, const char *batch, reason *why);
