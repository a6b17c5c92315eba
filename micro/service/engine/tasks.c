// What comes of the workers' tasks: a report, a death, or nothing for too long.
#include <string.h>

#include "service/engine/state.h"

static const uint64_t ABANDONED_NS_MIN = SECOND_NS;

static void input_read(engine *own, slot *reader, const task_report *report) {
    const slot ended = *reader;
    job *about = ended.job;
    reason why = report->why;
    *reader = (slot){0};
    if (!about)
        return;
    about->read_at = engine_now(own);
    about->reading_ns = about->read_at - ended.began;
    about->unsound = report->outcome == STATUS_BAD_INPUT || report->outcome == STATUS_INVALID;
    if (report->outcome == STATUS_OK) {
        about->circuit = report->input.circuit;
        about->partitions = report->input.partitions;
        about->proof = g_malloc_n(about->partitions, BELLMAN_PROOF_BYTES);
    }
    if (report->outcome != STATUS_OK || key_demand(own, about->circuit, &why) != STATUS_OK)
        job_end(own, about, JOB_FAILED, why.text);
}

// A fault may have spoilt the whole process, so the key is loaded anew. If several jobs were in
// hand, nothing says which is to blame, so each is tried again alone.
static void restart_prover(engine *own, circuit_number which, const char *error) {
    key *loaded = &own->keys[which];
    const slot *first = NULL;
    bool several = false;
    for (const slot *each = loaded->slots; each < loaded->slots + SLOTS_MAX; each++) {
        first = first || !each->busy ? first : each;
        several |= each->busy && each->sequence != first->sequence;
    }
    for (const slot *each = loaded->slots; each < loaded->slots + SLOTS_MAX; each++)
        if (each->job && several) {
            each->job->suspect = true;
            each->job->started[each->partition] = false;
        } else if (each->job) {
            job_end(own, each->job, JOB_FAILED, error);
        }
    g_autofree char *quoted = g_strescape(error, NULL);
    engine_log(own, "key=%s event=restarted cause=\"%s\"", circuit_id(which).text, quoted);
    key_close(own, which);
    loaded->wanted = !own->stopped;
}

static void partition_proved(engine *own, circuit_number which, const task_report *report) {
    CHECK(report->asked.slot < SLOTS_MAX);
    slot *used = &own->keys[which].slots[report->asked.slot];
    CHECK(used->busy && used->partition == report->asked.partition);
    if (report->outcome != STATUS_OK) {
        own->workers_lost++;
        restart_prover(own, which, report->why.text);
        return;
    }
    job *about = used->job;
    *used = (slot){0};
    if (!about)
        return;
    memcpy(about->proof + report->asked.partition * BELLMAN_PROOF_BYTES, report->proof,
           BELLMAN_PROOF_BYTES);
    about->synthesis_ns += report->synthesis_ns;
    about->device_ns += report->device_ns;
    if (++about->proved == about->partitions)
        job_end(own, about, JOB_COMPLETED, NULL);
}

void engine_report(engine *own, size_t worker, const task_report *report) {
    if (worker >= FIRST_READER)
        input_read(own, &own->readers[worker - FIRST_READER], report);
    else if (report->asked.kind == TASK_LOAD)
        key_loaded(own, (circuit_number)worker, report);
    else
        partition_proved(own, (circuit_number)worker, report);
}

// A reader stays busy until its process has gone.
static void give_up_on(engine *own, size_t worker, const char *how) {
    const circuit_number which = (circuit_number)worker;
    reason why;
    own->workers_lost++;
    if (worker >= FIRST_READER) {
        slot *reader = &own->readers[worker - FIRST_READER];
        reason_set(&why, "the worker that read its input %s", how);
        if (reader->job)
            job_end(own, reader->job, JOB_FAILED, why.text);
        *reader = (slot){.busy = true};
        own->world->dismiss(worker);
    } else if (own->keys[which].state == KEY_LOADING) {
        reason_set(&why, "the worker that loaded %s %s", circuit_id(which).text, how);
        key_close(own, which);
        key_fail(own, which, 1, why.text);
    } else {
        reason_set(&why, "the worker for %s %s", circuit_id(which).text, how);
        restart_prover(own, which, why.text);
    }
}

static bool is_dismissed(const engine *own, size_t worker) {
    if (worker < FIRST_READER)
        return own->keys[worker].state == KEY_CLOSING;
    const slot *reader = &own->readers[worker - FIRST_READER];
    return reader->busy && !reader->began;
}

void engine_lost(engine *own, size_t worker, const char *how) {
    if (!is_dismissed(own, worker))
        give_up_on(own, worker, how);
    if (worker >= FIRST_READER)
        own->readers[worker - FIRST_READER] = (slot){0};
    else
        key_closed(own, (circuit_number)worker);
}

// When the oldest of its tasks began, or 0 if it has none.
static uint64_t busy_since(const engine *own, size_t worker) {
    if (worker >= FIRST_READER)
        return own->readers[worker - FIRST_READER].began;
    const key *loaded = &own->keys[worker];
    uint64_t since = loaded->state == KEY_LOADING ? loaded->load_began : 0;
    for (const slot *each = loaded->slots; each < loaded->slots + loaded->width; each++)
        if (each->busy && (!since || each->began < since))
            since = each->began;
    return since;
}

// Only ending its process stops a partition. That pays once the wait has been as long as loading
// the key again would be.
static bool is_worth_stopping(const key *loaded, uint64_t now) {
    uint64_t latest = 0;
    for (const slot *each = loaded->slots; each < loaded->slots + loaded->width; each++) {
        if (each->job)
            return false;
        latest = MAX(latest, each->abandoned);
    }
    return latest && now - latest > MAX(loaded->load_ns, ABANDONED_NS_MIN);
}

void tasks_watch(engine *own) {
    const uint64_t now = engine_now(own);
    for (size_t worker = 0; worker < WORKERS; worker++) {
        const uint64_t since = busy_since(own, worker);
        reason how;
        if (since && now - since > own->limits.hung_ns) {
            reason_set(&how, "hung: no answer in %g s (--timeout)",
                       (double)own->limits.hung_ns / SECOND_NS);
            give_up_on(own, worker, how.text);
        } else if (worker < FIRST_READER && is_worth_stopping(&own->keys[worker], now)) {
            restart_prover(own, (circuit_number)worker, "no job wants what it was proving");
        }
    }
}
