// Runs one whole program to its end, and measures it with all its threads and children.
#pragma once

#include "harness/mailbox.h"
#include "harness/process.h"

typedef struct {
    const char *trouble; // such as "exited with status 1", or NULL
    batch_cost cost;
    // Of the largest process. It is 0 if that stayed below what a child inherits from assay before
    // its exec, which the kernel counts too.
    double peak_bytes;
} launch_result;

// A timeout of 0 is none. Whatever the program leaves running in its process group is killed.
launch_result launch(process_spec *spec, double timeout_seconds);
