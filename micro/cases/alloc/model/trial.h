// What the clauses of this folder share: the allocator, the verdict, and child processes. The first
// fault ends its process at once, from any thread, and each parent passes the verdict up.
#pragma once

#include "assay.h"
#include "base/rng.h"
#include "cases/alloc/model/life.h"
#include "ref/alloc/growth.h"
#include "ref/alloc/watched_child.h"

// In memory that every process of the clause shares.
typedef struct {
    uint64_t seed;
    uint32_t births; // a bit for each call_kind whose blocks the allocator can take
    _Atomic status outcome;
    reason why, warning;
    // Of a program that a clause has started, which has no job.
    char stage[96], activity[ASSAY_ACTIVITY_SIZE];
    atomic_bool pulse;
} trial_record;

extern struct trial {
    const allocator *table;
    int (*trim)(size_t pad); // NULL if it is not the allocator's own
    trial_record *record;
    int record_file;
    char *activity; // quoted in the reason for a fault, a crash or a hang
    assay_job *job;
} trial;

// Returns if the allocator passed.
void trial_run(assay_job *job, void clause(void));
// For a program that a clause has started, and which has inherited `record_file`. It makes no call
// to the allocator, and leaves the extensions and `trim` to trial_find_extensions.
void trial_join(int record_file);
void trial_find_extensions(void);

// Every value that the allocator under trial can be given.
life_range trial_range(void);
rng trial_stream(uint64_t stream);
PRINTF_LIKE(1) void trial_doing(const char *format, ...);
void trial_progress(void);

__attribute__((noreturn)) PRINTF_LIKE(1) void trial_fail(const char *format, ...);
__attribute__((noreturn)) PRINTF_LIKE(1) void trial_skip(const char *format, ...);
// For what is legal, or too common to refuse. The last warning of a clause is kept.
PRINTF_LIKE(1) void trial_warn(const char *format, ...);
// For a NULL: a fault, unless the machine's limits explain it.
__attribute__((noreturn)) void trial_refused(size_t bytes, const char *what);
// Skips the rest of the clause unless that much memory is free.
void trial_need_memory(size_t bytes, const char *purpose);
// Fails if the process grows without end, and skips the rest if memory runs short first.
void trial_judge_growth(const repeated_work *work);
// Skips the rest of the clause if this process has had far more CPU time than any step should take.
void trial_check_pace(void);

// Runs the task in a child process, and gives its wait status, which is 0 if it passed. With
// `patience_ms`, a child that shows no progress for so long has hung.
int trial_apart(void task(void *), void *context, int patience_ms);
// The same for a task that starts a program, which calls trial_join. It may give CHILD_HUNG.
int trial_watch(void task(void *), void *context, int patience_ms);
// Unless the status is 0, ends this process in the way that the child ended.
void trial_require(int ending);
// Whether the task passes or is skipped, in a child process. Its verdict and its output are
// dropped.
bool trial_survives(void task(void *), void *context);
