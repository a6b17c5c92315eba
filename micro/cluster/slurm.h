// Slurm, through its own programs. Nothing here needs its accounting.
#pragma once

#include <stdint.h>

#include "cluster/program.h"

// Splits the user's options for sbatch as a shell would, but expands nothing.
status slurm_read_options(text_list *words, const text_list *written, reason *why);
// The last value of an option among those words, or NULL. `letter` is its short form, or 0.
const char *slurm_option(const text_list *words, const char *name, char letter);

typedef struct {
    const char *name;
    bool is_up, has_gpu;
    int64_t mib, cpus;
    int64_t minutes; // that a job may ask for; 0 if there is no limit
} slurm_node;

typedef struct {
    slurm_node *items;
    size_t count;
} slurm_nodes;

// Those of the partition that the options choose, and in their --nodelist if they have one.
status slurm_list_nodes(slurm_nodes *nodes, const text_list *options, reason *why);
// To Slurm 22.05, a --nodelist is of nodes that each job needs all of. This changes the options
// to exclude the others instead.
status slurm_choose_among(text_list *options, const slurm_nodes *chosen, reason *why);
// How many elements one array may have, and all of a run's arrays together.
status slurm_array_limits(int64_t *each, int64_t *all, reason *why);

// `words` are sbatch's arguments. Gives the job's number.
status slurm_submit(const char **job, const text_list *words, reason *why);
// Whether the refusal was of the number of jobs, so that fewer might be taken.
bool slurm_wants_fewer(const reason *refusal);
// Whether a job with these options could run on the node, or on any if that is NULL.
status slurm_try_node(const char *node, const text_list *options, reason *why);

// One element of an array.
typedef struct {
    const char *job, *index, *state, *node, *cause;
} slurm_job;

typedef struct {
    slurm_job *items;
    size_t count;
} slurm_queue;

// The jobs of that name, including those that ended in the last few minutes.
status slurm_list_jobs(slurm_queue *queue, const char *name, reason *why);
bool slurm_is_waiting(const slurm_job *one);
bool slurm_has_ended(const slurm_job *one);
// It waits for something that only a change of its options or of the site's limits would bring.
bool slurm_is_hopeless(const slurm_job *one);

// `which` is a job's number, an element, or --name=NAME.
status slurm_cancel(const char *which, reason *why);
