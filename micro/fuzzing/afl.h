// AFL++'s programs and its output folder.
#pragma once

#include "base/threads.h"
#include "fuzzing/target.h"

typedef struct {
    const fuzz_target *target;
    pid_t fuzzers[THREADS_MAX];
    size_t jobs;
    double runs_before;      // in earlier work that is being resumed
    uint64_t written_before; // when that work's figures were
    const char *scratch;     // for the input of each run, if the work is in a shared folder
} afl_session;

typedef struct {
    double runs, inputs, edges, stability, imported;
} afl_progress;

#define AFL_PROGRAM "afl-fuzz"

// From beside assay, as on a cluster's node, or else from the PATH. NULL if there is none.
const char *afl_program(void);
// Whether AFL++ is installed, and the target is built for it.
status afl_check_ready(const fuzz_target *target, reason *why);
// Resumes the work that is in the target's folder, if any.
status afl_start(afl_session *session, size_t jobs, reason *why);
// It first tries every input that it has, which for a long queue takes minutes.
bool afl_is_fuzzing(const afl_session *session);
bool afl_is_running(const afl_session *session);
void afl_stop(afl_session *session);
afl_progress afl_read_progress(const afl_session *session);

// All fuzzers share their inputs through one of them. If that one's machine has died, this lets
// another take its place.
void afl_depose_dead_main(const afl_session *session);

// What matches in the folder for the target's work, and is this machine's.
text_list afl_own_paths(const fuzz_target *target, const char *pattern);
// Whether the target or its library has been built since AFL++ last ran.
bool afl_queue_is_untried(const fuzz_target *target);

// The inputs with which this session's own fuzzers reached a new edge.
text_list afl_new_edge_inputs(const afl_session *session);
// An input that crashed or hung since the start, or NULL.
const char *afl_finding(const afl_session *session);
