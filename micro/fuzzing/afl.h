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
} afl_session;

typedef struct {
    double runs, inputs, edges, stability;
} afl_progress;

// Whether AFL++ is installed, and the target is built for it.
status afl_check_ready(const fuzz_target *target, reason *why);
// Resumes the work that is in the target's folder, if any.
status afl_start(afl_session *session, size_t jobs, reason *why);
// It first tries every input that it has, which for a long queue takes minutes.
bool afl_is_fuzzing(const afl_session *session);
bool afl_is_running(const afl_session *session);
void afl_stop(afl_session *session);
afl_progress afl_read_progress(const afl_session *session);

// Whether the target or its library has been built since AFL++ last ran.
bool afl_queue_is_untried(const fuzz_target *target);

// An input that crashed or hung since the start, or NULL.
const char *afl_finding(const afl_session *session);
