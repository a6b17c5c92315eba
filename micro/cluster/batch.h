// A batch is one job array. Each of its elements runs a list of tasks, one after another, so that
// any number of tasks fit within the site's limits.
#pragma once

#include "cluster/folder.h"

// The script of every job. It is a constant, and gets all else as arguments.
extern const char batch_script[];

// A batch's file is written before it is submitted, and gets its "job" afterwards.
typedef struct {
    const char *name; // in the order of submission
    json_t *file;
} batch;

typedef struct {
    batch *items;
    size_t count;
} batch_list;

status batches_read(batch_list *all, const cluster_run *run, reason *why);
status batch_note_job(const cluster_run *run, const batch *one, const char *job, reason *why);

// Submits the tasks that are `wanted`, and clears the flags of those that Slurm took. Those that
// need the same kind of node share a batch. Gives the first refusal, and unless `despite_refusals`
// stops there.
status batches_submit(const cluster_run *run, bool *wanted, bool despite_refusals, reason *why);
