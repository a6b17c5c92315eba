// AFL++'s programs and its output folder.
#pragma once

#include <sys/types.h>

#include "base/status.h"
#include "base/threads.h"
#include "harness/text.h"

typedef struct {
    const char *target; // TARGET.afl, TARGET.cmplog and TARGET.replay are its three builds
    const char *corpus, *work;
    pid_t fuzzers[THREADS_MAX];
    size_t jobs;
    double runs_before; // in earlier work that is being resumed
} afl_session;

typedef struct {
    double runs, inputs, edges, stability;
} afl_progress;

// Resumes the work that is in the folder, if any.
status afl_start(afl_session *session, size_t jobs, reason *why);
bool afl_is_running(const afl_session *session);
void afl_stop(afl_session *session);
afl_progress afl_read_progress(const afl_session *session);

// An input that crashed or hung since the start, or NULL.
const char *afl_finding(const afl_session *session);
// Among the corpus, earlier findings and earlier work, or NULL.
const char *afl_first_failing_input(const afl_session *session);
// Copies the input to the findings, made as small as the time allows. Gives the copy's path.
const char *afl_keep_finding(const afl_session *session, const char *input, double seconds);
// Whether the input passes. Its steps and any report of a fault are in the file `log`.
bool afl_replay(const afl_session *session, const char *input, const char **log);
