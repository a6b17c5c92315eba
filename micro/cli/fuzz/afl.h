// AFL++'s programs and its output folder.
#pragma once

#include "base/threads.h"
#include "cli/fuzz/target.h"

typedef struct {
    const fuzz_target *target;
    pid_t fuzzers[THREADS_MAX];
    size_t jobs;
    double runs_before; // in earlier work that is being resumed
} afl_session;

typedef struct {
    double runs, inputs, edges, stability;
} afl_progress;

// Resumes the work that is in the target's folder, if any.
status afl_start(afl_session *session, size_t jobs, reason *why);
bool afl_is_running(const afl_session *session);
void afl_stop(afl_session *session);
afl_progress afl_read_progress(const afl_session *session);

// An input that crashed or hung since the start, or NULL.
const char *afl_finding(const afl_session *session);
