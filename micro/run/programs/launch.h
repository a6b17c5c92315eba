// Runs one whole program to its end, and measures it with all its threads and children.
#pragma once

#include "process/process.h"
#include "worker/mailbox.h"

typedef struct {
    const char *input;           // a file for its stdin, or NULL to leave the spec's
    const char *output, *errors; // files to make; with no `errors` those go with the output
    double timeout_seconds;      // 0 for none
    uint64_t stream_bytes;
    // The run lasts until the processes that it leaves behind have ended too. Otherwise those in
    // its process group are killed.
    bool awaits_orphans;
    uint64_t planted_ns; // to spin on the clock before it starts
} launch_options;

typedef struct {
    const char *trouble; // such as "exited with status 1", or NULL
    bool obstructed;     // the trouble lies with the machine or a limit, and not with the program
    bool hung, flooded;  // it was stopped at its time limit, or at its limit on output
    bool paused;         // so its time means nothing
    bool is_void;        // it lacked its input, which has now arrived, and must be run again
    const char *orphan;  // the name of a process that outlasted it and was waited for, or NULL
    const char *last_words; // if there was trouble, and it printed any
    int wait_status;
    batch_cost cost;
    double peak_bytes; // of the largest process
    // The kernel also counts what the child held of assay's before its exec, and that was as much.
    bool peak_is_a_bound;
} launch_result;

launch_result launch(process_spec spec, const launch_options *options);
