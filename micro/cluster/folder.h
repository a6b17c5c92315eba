// The folder of a run on a cluster, which docs/cluster.md lays out. It holds all that is known of
// the run, so any login node can take over. Every file in it appears whole or not at all.
#pragma once

#include "result/read.h"

// A piece of work is a case at one choice of parameters, an ablation of one, or a fuzzer. A place
// is one node, or any. There is a task for each piece at each place.
typedef struct {
    const char *folder; // absolute
    json_t *described;  // its run.json
    const char *name;   // of its jobs
    size_t pieces, places, tasks;
    size_t tries; // that each task gets
} cluster_run;

// Writes run.json, and so makes the folder a run's.
status folder_describe(cluster_run *run, const char *folder, json_t *described, reason *why);
status folder_open(cluster_run *run, const char *folder, reason *why);
bool folder_holds_run(const char *folder);

json_t *task_piece(const cluster_run *run, size_t task);
json_t *task_place(const cluster_run *run, size_t task);
const char *task_result_path(const cluster_run *run, size_t task);
// Sets a flag for each task that has a result.
status folder_find_results(bool *finished, const cluster_run *run, reason *why);

// A task has a file for each try, which may say how that ended. A node and a login node give one
// try the same name, so it counts once. `ending` may be NULL.
status task_note_try(const cluster_run *run, size_t task, const char *batch, long restarts,
                     const char *ending, reason *why);
// Their paths, the latest last.
text_list task_tries(const cluster_run *run, size_t task);
void task_forget_tries(const cluster_run *run, size_t task);

const char *folder_path(const cluster_run *run, const char *name);
const char *folder_batch_path(const cluster_run *run, const char *batch);
const char *folder_log_path(const cluster_run *run, const char *batch, const char *index);
bool folder_is_cancelled(const cluster_run *run);

status folder_write(const char *path, const char *text, reason *why);
status folder_write_json(const char *path, const json_t *value, reason *why);
// The arena owns it.
status folder_read_json(json_t **value, const char *path, reason *why);

// A path need not be UTF-8, so it is stored with escapes.
json_t *path_to_json(const char *path);
// "" if it is absent.
const char *path_from_json(const json_t *value);
