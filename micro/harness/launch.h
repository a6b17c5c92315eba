// Runs one whole program to its end, and measures it with all its threads and children.
#pragma once

#include "harness/mailbox.h"
#include "harness/process.h"

typedef struct {
    const char *trouble; // such as "exited with status 1", or NULL
    int wait_status;
    bool hung;
    batch_cost cost;
    double peak_bytes; // of the largest process
    // The kernel also counts what the child held of assay's before its exec, and that was as much.
    bool peak_is_a_bound;
} launch_result;

// A timeout of 0 is none. Whatever the program leaves running in its process group is killed.
launch_result launch(process_spec *spec, double timeout_seconds);
