// The engine's state, for the code in this folder. Times are the world's, in nanoseconds.
#pragma once

#include "service/engine/engine.h"

typedef struct job {
    char *id;
    char *identity; // its request's id and fingerprint, while a repeat should get it; or NULL
    uint64_t sequence;
    priority priority;
    job_input input;
    bool detached;  // SubmitProof asked for it, so it does not end with a call
    bool running;   // it has come first, or a partition has started
    bool suspect;   // a prover died with it and others in hand, so it now runs alone there
    bool unsound;   // its input is at fault, so there is no use in trying it again
    bool collected; // a call was given its outcome

    circuit_number circuit; // NO_CIRCUIT until it is read
    size_t partitions, proved;
    bool started[PARTITIONS_MAX]; // in a slot, or proved
    uint8_t *proof;

    job_outcome outcome;
    char *error;
    uint64_t arrived, read_at, first_started, ended;
    uint64_t reading_ns, key_ns, synthesis_ns, device_ns;
} job;

// A task in a worker's hands.
typedef struct {
    bool busy;
    job *job; // NULL once that has ended; what the task then gives is dropped
    uint64_t sequence;
    priority priority;
    size_t partition;
    uint64_t began, abandoned;
} slot;

// A key takes memory in every state but the first.
typedef enum { KEY_COLD, KEY_LOADING, KEY_READY, KEY_CLOSING } key_state;

typedef struct {
    key_state state;
    size_t bytes, next_bytes; // of its file, when it was loaded and when it was last asked for
    size_t card_bytes, width;
    bool wanted;   // with or without a job
    bool crowded;  // another key was there when it began to load
    bool cramped;  // it did not fit, so another must go before it tries again
    bool retrying; // and until it has loaded, it does so alone
    uint64_t load_began, load_ns, last_used;
    slot slots[SLOTS_MAX];
} key;

static inline bool key_is_open(const key *which) {
    return which->state == KEY_LOADING || which->state == KEY_READY;
}

enum { DURATION_BUCKETS = 12, OUTCOMES = JOB_CANCELLED + 1 };
extern const double duration_bounds[DURATION_BUCKETS];

typedef enum { PHASE_QUEUE, PHASE_KEY, PHASE_SYNTHESIS, PHASE_DEVICE, PHASES } job_phase;
typedef enum { REFUSED_INVALID, REFUSED_FULL, REFUSED_STOPPING, REFUSALS } refusal;

typedef struct {
    uint64_t ended[OUTCOMES];
    // These are of completed jobs.
    uint64_t within[DURATION_BUCKETS], total_ns, phase_ns[PHASES];
} kind_totals;

struct engine {
    const engine_world *world;
    engine_limits limits;
    device_survey device;
    uint64_t opened, stopped; // the last is 0 until it is
    char tag[9];              // keeps the ids that it makes apart from an earlier daemon's

    uint64_t sequence;
    GQueue live;     // the most urgent first, and the oldest among equals
    GQueue finished; // the oldest first
    GHashTable *by_id, *by_identity;
    size_t live_bytes;
    GQueue waiting; // calls

    key keys[CIRCUITS];
    slot readers[PRIORITIES];

    kind_totals totals[PROOF_KINDS];
    uint64_t refused[REFUSALS], key_loads, evictions, workers_lost;
};

// The body may remove the item that it has, and no other.
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared
#define FOR_QUEUED(type, item, queue)                                                              \
    for (GList *item##_at = (queue).head, *item##_next;                                            \
         item##_at && (item##_next = item##_at->next, true); item##_at = item##_next)              \
        for (type *item = item##_at->data; item; item = NULL)
// NOLINTEND(bugprone-macro-parentheses)

static inline uint64_t engine_now(const engine *own) {
    return own->world->now();
}

// engine.c
PRINTF_LIKE(2) void engine_log(const engine *own, const char *format, ...);
// These end the call, whether or not it waits.
void call_reply(engine *own, engine_call *call, const void *response);
PRINTF_LIKE(4)
void call_refuse(engine *own, engine_call *call, call_code code, const char *format, ...);
// Its outcome so far is JOB_TIMED_OUT.
void call_reply_with_job(engine *own, engine_call *call, job *about);

// jobs.c
// The job that a repeat of this submission gets, or NULL.
job *job_repeated(const engine *own, const engine_call *call);
// Takes the call's input.
job *job_add(engine *own, engine_call *call);
// `error` is NULL for JOB_COMPLETED. The job stays valid until the next jobs_expire.
void job_end(engine *own, job *ending, job_outcome outcome, const char *error);
void job_phases(const job *ended, uint64_t phases[PHASES]);
void jobs_expire(engine *own, size_t most_kept);
size_t jobs_needing(const engine *own, circuit_number which);

// keys.c
// Notes that a job or a call needs the key, and refuses one that could never be loaded.
status key_demand(engine *own, circuit_number which, reason *why);
void key_loaded(engine *own, circuit_number which, const task_report *report);
// Fails the calls that wait for it, and that many of its jobs.
void key_fail(engine *own, circuit_number which, size_t jobs, const char *error);
// Whatever its slots hold is dropped.
void key_close(engine *own, circuit_number which);
void key_evict(engine *own, circuit_number which, const char *cause);
void key_closed(engine *own, circuit_number which);
size_t key_busy_slots(const key *which);
size_t keys_bytes(const engine *own);

// Which keys a pass over the jobs, the most urgent first, has met so far.
typedef struct {
    bool held[CIRCUITS];    // by a job that comes earlier
    bool leaving[CIRCUITS]; // to be evicted once its slots are empty
    bool room_wanted;       // so no later key may take it
} key_claims;

// Loads a cold key, or makes room for it.
void key_claim(engine *own, key_claims *claims, circuit_number which);

// tasks.c
// Gives up on whatever has hung, and on long partitions that no job wants.
void tasks_watch(engine *own);

// schedule.c
void schedule(engine *own);

// status.c and metrics.c
typedef struct {
    size_t pending, running;
} queue_depth;

queue_depth queue_depth_of(const engine *own, proof_kind kind);
void answer_status(engine *own, engine_call *call);
void answer_metrics(engine *own, engine_call *call);
