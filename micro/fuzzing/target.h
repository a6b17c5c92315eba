// A fuzz target's programs, which stand beside assay in fuzz/, and its runs without AFL++.
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "os/binary.h"
#include "process/process.h"

enum { HANG_SECONDS = 10 };

// What the user asked for. Any text but the first two may be NULL.
typedef struct {
    const char *program, *target;
    const char *library, *folder, *device, *replay, *under;
    double seconds;
    uint64_t seed;
    size_t jobs;
    bool allow_stale;
    // For one of several machines that fuzz together: the folder that they share, and what the
    // names of its own files there begin with. It ends in a hyphen.
    const char *work, *member;
} fuzz_request;

typedef struct {
    const char *name;
    const char
        *own_allocator; // from assay's folder, if it preloads one; each input then gets a process
    bool takes_library;
    bool without_afl;        // its inputs are too slow for AFL++, or it steers itself
    bool gpu_capable;        // it can run on the CUDA module
    bool abridges;           // most of its inputs under AFL++; see fuzz/engine/abridge.h
    bool needs_thread_hooks; // its allocator must be compiled with -fsanitize=thread
    bool has_fuzz_build;     // its own allocator is built with the targets, and not with assay
} target_traits;

typedef struct {
    const char *name;     // of its programs and its corpus
    const char *programs; // their path, less the ending
    const char *replayer;
    const char *library; // that it loads, or NULL
    const char *corpus, *work;
    const char *member;  // "" if it has that folder to itself
    const char *command; // of assay's, that chooses this target in this way
    text_list environment;
    const target_traits *is;
    bool allows_stale;
} fuzz_target;

// Those that are built.
text_list fuzz_target_names(void);

// Makes the folder for its work.
status fuzz_target_open(fuzz_target *target, const fuzz_request *given, reason *why);
// The same target with a real GPU in the place of the CPU.
fuzz_target fuzz_target_on_gpu(const fuzz_target *target);

// The same target, abridging the inputs that it abridges under AFL++.
fuzz_target fuzz_target_abridging(const fuzz_target *target);

// Fails if one of its files was built from other sources than assay was, since `ninja` alone
// rebuilds assay and not the targets.
status fuzz_check_fresh(const fuzz_target *target, const char *path, reason *why);

// A file in the folder for its work, which no other machine writes.
const char *fuzz_own_file(const fuzz_target *target, const char *name);

// With the target's environment. `words` ends with NULL.
process_spec fuzz_process(const fuzz_target *target, const char *const *words);
// Its output goes to the file `log`. Gives -1 if there is no process.
pid_t fuzz_start(process_spec spec, const char *log);

typedef struct {
    bool passed;
    const char *refusal; // why the target could not start, or NULL
    const char *input;   // the last one that it began
    size_t passed_inputs;
    text_list lines; // that it printed
} replay_result;

// Of a file or a folder. An interrupted replay passes.
replay_result fuzz_replay(const fuzz_target *target, const char *path, bool traced);
// Of one or more files.
replay_result fuzz_replay_all(const fuzz_target *target, const text_list *paths);
// The first job to fail stops the others.
replay_result fuzz_at_random(const fuzz_target *target, double seconds, uint64_t seed, size_t jobs);

// For an input that failed under AFL++. Gives an abridged copy if that fails, and else the input.
const char *fuzz_failing_reading(const fuzz_target *target, const char *input);

bool fuzz_is_finding(const fuzz_target *target, const char *input);
// Keeps the input among the findings, made as small as the time allows. Gives the copy's path.
const char *fuzz_keep_finding(const fuzz_target *target, const char *input, double seconds);
