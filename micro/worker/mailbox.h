// The memory that the parent shares with one worker. They take turns: a byte on the socket hands
// it over. What a worker has written is there even if it then dies.
#pragma once

#include <limits.h>

#include "base/readings.h"
#include "base/status.h"
#include "worker/counters.h"
#include "worker/getenv.h"
#include "worker/option.h"
#include "worker/timeline.h"

// It runs as `WORKER_PROGRAM SERVE [LIBRARY]`, with these descriptors, or as
// `WORKER_PROGRAM DESCRIBE LIBRARY...`, with the last.
#define WORKER_PROGRAM "assay-worker"
#define WORKER_SERVE "serve"
#define WORKER_DESCRIBE "describe"
// A program that calls WORKER_ENTRY is its own worker, and runs as
// `PROGRAM WORKER_HOSTED WORKER_LIBRARY SERVE|DESCRIBE`.
#define WORKER_HOSTED "--assay-worker"
#define WORKER_LIBRARY "libassay-worker.so"
#define WORKER_ENTRY "assay_worker_main"
enum { SOCKET_FD = 3, MAILBOX_FD, INPUT_FD, PRELOAD_FD, DESCRIPTION_FD = 3 };

typedef enum {
    ORDER_OPEN, // which a worker does unasked, so that it can start again with a library's malloc
    ORDER_PREPARE, // if `argument` is 1, only until the case has said how much memory it needs
    ORDER_SETUP,
    ORDER_BATCH,  // reset, then `argument` iterations of the loop; none if that is 0
    ORDER_COUNT,  // batches of doubling length, until they come to `argument` iterations
    ORDER_REST,   // sleep for REST_SECONDS, and then see what is resident
    ORDER_CHECK,  // `argument` is 1 in the gate
    ORDER_CLAUSE, // the one that is named
    ORDER_QUIT,
} order;

typedef enum { GATE_PASS, GATE_FAIL, GATE_SKIPPED } gate_outcome;

enum { CONTEXT_MAX = 4, STACK_OFFSETS = 4096, REST_SECONDS = 1 };

// Of one batch, or one run of a program.
typedef struct {
    uint64_t units, wall_ns, cpu_ns, page_faults;
    uint64_t waits, preemptions; // the two kinds of context switch
    uint64_t start_ns;           // by the wall clock
    uint64_t kernel_ns;          // of a whole program; the kernel cannot tell it for one batch
} batch_cost;

typedef struct {
    // The assignment.
    char case_name[2 * NAME_SIZE];
    char variant[NAME_SIZE]; // empty for a malloc library
    uint64_t seed;
    size_t workers; // alive at once; 0 for one that runs alone
    settings params, switches;
    char preload[PATH_MAX], module[PATH_MAX];
    event_set events; // to count in the loop; mostly none

    // For a worker that gives itself its orders: the clause if one is named, and otherwise the loop
    // for `argument` iterations or `seconds`, and its check.
    uint8_t alone;
    double seconds; // 0 for no limit

    char clause[2 * NAME_SIZE];
    order order;
    uint64_t argument;
    double planted_share;  // of the batch's time, to spend idling on the clock after it
    uint32_t stack_offset; // where within a page the loop's stack starts; 0 leaves it alone

    // The answer.
    gate_outcome outcome;
    uint8_t refused; // the failure is the input's
    uint8_t uses_gpu;
    uint8_t lacked_memory; // an allocation had just failed, under a limit
    uint8_t ran_threads;   // in the gate, other threads did much of the loop's work
    variable_names variables_read;
    reason why, warning;
    char activity[ASSAY_ACTIVITY_SIZE];
    batch_cost cost;
    event_reading counted[EVENTS_MAX]; // since the worker started
    readings phases, facts;
    timeline spans;
    uint64_t digest;
    uint8_t has_digest;
    uint64_t peak_bytes; // as the case measured it, or 0
    uint8_t has_live_bytes;
    uint64_t peak_live_bytes, live_bytes;
    uint64_t resident_bytes; // after a rest, or 0 if the kernel does not say
    uint64_t lazy_bytes;     // besides those: given up with MADV_FREE, and not yet taken
    uint64_t expected_bytes;
    volatile double allowed_seconds;
    uint8_t progressed;         // set by the worker and cleared by the parent, at any time
    char malloc_path[PATH_MAX]; // of the file whose malloc is running
    struct {
        char key[READING_NAME_SIZE], text[512];
    } context[CONTEXT_MAX];
} mailbox;

// Makes every count and string safe to read, since code under test may have written anywhere.
void mailbox_distrust(mailbox *box);
