// A job, from its request to the expiry of its result.
#include <inttypes.h>
#include <string.h>

#include "service/engine/state.h"

// Curio gives one id to different partitions of a WindowPoSt, and to a sector's second attempt, so
// the id alone could hand out the proof of another input.
static char *identity_of(const engine_call *call) {
    g_autofree char *hash =
        g_base64_encode(call->input.fingerprint, sizeof call->input.fingerprint);
    return g_strconcat(hash, call->id, NULL);
}

job *job_repeated(const engine *own, const engine_call *call) {
    g_autofree char *identity = identity_of(call);
    return g_hash_table_lookup(own->by_identity, identity);
}

// As in cuzk it is the request's own, unless another job has that.
static char *unused_id(engine *own, const char *request_id) {
    char *id = g_strdup(request_id);
    while (!*id || g_hash_table_contains(own->by_id, id)) {
        g_free(id);
        id = g_strdup_printf("%s~%s-%" PRIu64, *request_id ? request_id : "job", own->tag,
                             ++own->sequence);
    }
    return id;
}

static int compare_urgency(const void *left, const void *right, void *unused) {
    const job *a = left, *b = right;
    (void)unused;
    return a->priority != b->priority ? (a->priority > b->priority ? -1 : 1)
                                      : (a->sequence < b->sequence ? -1 : 1);
}

job *job_add(engine *own, engine_call *call) {
    job *added = g_new(job, 1);
    char *id = unused_id(own, call->id);
    *added = (job){id,
                   *call->id ? identity_of(call) : NULL,
                   ++own->sequence,
                   call->priority,
                   call->input,
                   .circuit = NO_CIRCUIT,
                   .arrived = call->arrived};
    call->input.file = -1;
    own->live_bytes += added->input.bytes;
    g_queue_insert_sorted(&own->live, added, compare_urgency, NULL);
    g_hash_table_insert(own->by_id, id, added);
    if (added->identity)
        g_hash_table_insert(own->by_identity, added->identity, added);
    return added;
}

// The next such request then makes a new job.
static void forget_request(engine *own, job *which) {
    if (which->identity)
        g_hash_table_remove(own->by_identity, which->identity);
    g_clear_pointer(&which->identity, g_free);
}

void job_phases(const job *ended, uint64_t phases[PHASES]) {
    const uint64_t before = (ended->first_started ? ended->first_started : ended->ended);
    phases[PHASE_QUEUE] = excess_over(before - ended->arrived, ended->reading_ns + ended->key_ns);
    phases[PHASE_KEY] = ended->key_ns;
    phases[PHASE_SYNTHESIS] = ended->reading_ns + ended->synthesis_ns;
    phases[PHASE_DEVICE] = ended->device_ns;
}

static void record(engine *own, const job *ended) {
    kind_totals *totals = &own->totals[ended->input.kind];
    const uint64_t total_ns = ended->ended - ended->arrived;
    uint64_t phases[PHASES];
    job_phases(ended, phases);
    totals->ended[ended->outcome]++;
    if (ended->outcome == JOB_COMPLETED) {
        totals->total_ns += total_ns;
        for (size_t i = 0; i < DURATION_BUCKETS; i++)
            totals->within[i] += (double)total_ns / SECOND_NS <= duration_bounds[i];
        for (size_t i = 0; i < PHASES; i++)
            totals->phase_ns[i] += phases[i];
    }
    const circuit_name name =
        ended->circuit == NO_CIRCUIT ? (circuit_name){"unknown"} : circuit_id(ended->circuit);
    g_autofree char *id = g_strescape(ended->id, NULL),
                    *error = ended->error ? g_strescape(ended->error, NULL) : NULL;
    engine_log(own,
               "job=\"%s\" outcome=%s kind=%s circuit=%s priority=%s partitions=%zu/%zu "
               "queue_ms=%" PRIu64 " key_ms=%" PRIu64 " synthesis_ms=%" PRIu64 " device_ms=%" PRIu64
               " total_ms=%" PRIu64 "%s%s%s",
               id, job_outcome_name(ended->outcome), proof_kind_names[ended->input.kind], name.text,
               priority_names[ended->priority], ended->proved, ended->partitions,
               phases[PHASE_QUEUE] / MILLISECOND_NS, phases[PHASE_KEY] / MILLISECOND_NS,
               phases[PHASE_SYNTHESIS] / MILLISECOND_NS, phases[PHASE_DEVICE] / MILLISECOND_NS,
               total_ns / MILLISECOND_NS, error ? " error=\"" : "", error ? error : "",
               error ? "\"" : "");
}

static void abandon_slots(slot *slots, size_t count, const job *ended) {
    for (slot *each = slots; each < slots + count; each++)
        if (each->job == ended) {
            each->job = NULL;
            each->abandoned = ended->ended;
        }
}

void job_end(engine *own, job *ending, job_outcome outcome, const char *error) {
    CHECK(ending->outcome == JOB_UNFINISHED && g_queue_remove(&own->live, ending));
    ending->outcome = outcome;
    ending->error = error ? g_utf8_make_valid(error, -1) : NULL;
    ending->ended = engine_now(own);
    own->live_bytes -= ending->input.bytes;
    input_close(&ending->input);
    abandon_slots(own->readers, PRIORITIES, ending);
    if (ending->circuit != NO_CIRCUIT)
        abandon_slots(own->keys[ending->circuit].slots, SLOTS_MAX, ending);
    if (outcome != JOB_COMPLETED && !ending->unsound)
        forget_request(own, ending);
    g_queue_push_tail(&own->finished, ending);
    record(own, ending);
    FOR_QUEUED(engine_call, call, own->waiting)
    if (call->job == ending)
        call_reply_with_job(own, call, ending);
}

void jobs_expire(engine *own, size_t most_kept) {
    for (job *oldest; (oldest = g_queue_peek_head(&own->finished));) {
        if (own->finished.length <= most_kept &&
            engine_now(own) - oldest->ended < own->limits.kept_ns)
            return;
        g_queue_pop_head(&own->finished);
        g_hash_table_remove(own->by_id, oldest->id);
        forget_request(own, oldest);
        g_free(oldest->id);
        g_free(oldest->proof);
        g_free(oldest->error);
        g_free(oldest);
    }
}

size_t jobs_needing(const engine *own, circuit_number which) {
    size_t count = 0;
    FOR_QUEUED(const job, each, own->live)
    count += each->circuit == which;
    return count;
}
