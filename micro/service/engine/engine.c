// The calls.
#include <inttypes.h>
#include <stdio.h>

#include "service/engine/state.h"

enum { WAITING_MAX = 10000 };
static const uint64_t TICK_NS = SECOND_NS / 4;
// For a client to ask for a result that came after the daemon was told to stop.
static const uint64_t LINGER_NS = 5 * SECOND_NS;

#define STOPPING "the daemon is shutting down"

engine *engine_open(const engine_world *world, const engine_limits *limits,
                    const device_survey *device) {
    engine *own = g_new(engine, 1);
    *own = (engine){world,
                    *limits,
                    *device,
                    world->now(),
                    .by_id = g_hash_table_new(g_str_hash, g_str_equal),
                    .by_identity = g_hash_table_new(g_str_hash, g_str_equal)};
    snprintf(own->tag, sizeof own->tag, "%08" PRIx32, (uint32_t)(own->opened / 1000));
    return own;
}

void engine_close(engine *own) {
    engine_stop(own);
    FOR_QUEUED(job, each, own->live)
    job_end(own, each, JOB_CANCELLED, STOPPING);
    jobs_expire(own, 0);
    g_hash_table_destroy(own->by_id);
    g_hash_table_destroy(own->by_identity);
    g_free(own);
}

void engine_log(const engine *own, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    own->world->log(line);
}

static void start_waiting(engine *own, engine_call *call) {
    call->link = (GList){call};
    g_queue_push_tail_link(&own->waiting, &call->link);
}

static void stop_waiting(engine *own, engine_call *call) {
    if (call->link.data)
        g_queue_unlink(&own->waiting, &call->link);
    call->link.data = NULL;
}

void call_reply(engine *own, engine_call *call, const void *response) {
    stop_waiting(own, call);
    call->answer(call, CODE_OK, response, NULL);
}

void call_refuse(engine *own, engine_call *call, call_code code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *written = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *error = g_utf8_make_valid(written, -1);
    stop_waiting(own, call);
    call->answer(call, code, NULL, error);
}

void call_reply_with_job(engine *own, engine_call *call, job *about) {
    proof_result result = CUZK__V1__AWAIT_PROOF_RESPONSE__INIT;
    result.job_id = about->id;
    result.status = about->outcome == JOB_UNFINISHED ? JOB_TIMED_OUT : about->outcome;
    if (about->outcome != JOB_UNFINISHED) {
        uint64_t phases[PHASES];
        job_phases(about, phases);
        result.queue_wait_ms = phases[PHASE_QUEUE] / MILLISECOND_NS;
        result.srs_load_ms = phases[PHASE_KEY] / MILLISECOND_NS;
        result.synthesis_ms = phases[PHASE_SYNTHESIS] / MILLISECOND_NS;
        result.gpu_compute_ms = phases[PHASE_DEVICE] / MILLISECOND_NS;
        result.total_ms = (about->ended - about->arrived) / MILLISECOND_NS;
        about->collected = true;
    }
    if (about->outcome == JOB_COMPLETED)
        result.proof = (ProtobufCBinaryData){about->partitions * BELLMAN_PROOF_BYTES, about->proof};
    if (about->error)
        result.error_message = about->error;
    Cuzk__V1__ProveResponse wrapped = CUZK__V1__PROVE_RESPONSE__INIT;
    wrapped.result = &result;
    call_reply(own, call, call->method == METHOD_PROVE ? (void *)&wrapped : &result);
}

static void await_job(engine *own, engine_call *call, job *awaited) {
    call->job = awaited;
    if (awaited->outcome == JOB_UNFINISHED)
        start_waiting(own, call);
    else
        call_reply_with_job(own, call, awaited);
}

static void refuse_submission(engine *own, engine_call *call, refusal cause, const char *error) {
    static const call_code codes[REFUSALS] = {CODE_INVALID_ARGUMENT, CODE_RESOURCE_EXHAUSTED,
                                              CODE_UNAVAILABLE};
    own->refused[cause]++;
    g_autofree char *id = g_strescape(call->id, NULL), *quoted = g_strescape(error, NULL);
    engine_log(own, "request=\"%s\" outcome=refused error=\"%s\"", id, quoted);
    call_refuse(own, call, codes[cause], "%s", error);
}

// A backlog must not cost a block, so there is always a place for one WinningPoSt.
static status check_room(const engine *own, const job_input *input, reason *why) {
    const engine_limits *limits = &own->limits;
    const queue_depth winning = queue_depth_of(own, KIND_WINNING_POST);
    if (input->kind == KIND_WINNING_POST && winning.pending + winning.running == 0)
        return STATUS_OK;
    if (own->live.length >= limits->queue_jobs)
        return FAIL(why, STATUS_NO_MEMORY, "the queue is full: it holds %u job%s (--queue-jobs)",
                    own->live.length, own->live.length == 1 ? "" : "s");
    if (own->live_bytes + input->bytes > limits->queue_bytes)
        return FAIL(why, STATUS_NO_MEMORY,
                    "the queue is full: it holds %zu of %zu bytes (--queue-memory), and this input "
                    "needs %zu",
                    own->live_bytes, limits->queue_bytes, input->bytes);
    return STATUS_OK;
}

static void submit(engine *own, engine_call *call) {
    job *found = job_repeated(own, call);
    reason why;
    if (!found && own->stopped) {
        refuse_submission(own, call, REFUSED_STOPPING, STOPPING);
        return;
    }
    if (!found && check_room(own, &call->input, &why) != STATUS_OK) {
        refuse_submission(own, call, REFUSED_FULL, why.text);
        return;
    }
    found = found ? found : job_add(own, call);
    input_close(&call->input);
    if (call->method == METHOD_PROVE) {
        await_job(own, call, found);
        return;
    }
    found->detached = true;
    Cuzk__V1__SubmitProofResponse response = CUZK__V1__SUBMIT_PROOF_RESPONSE__INIT;
    response.job_id = found->id;
    response.queue_position = (uint32_t)MAX(g_queue_index(&own->live, found), 0);
    call_reply(own, call, &response);
}

static void cancel(engine *own, engine_call *call, job *found) {
    Cuzk__V1__CancelProofResponse response = CUZK__V1__CANCEL_PROOF_RESPONSE__INIT;
    if (found->outcome == JOB_UNFINISHED) {
        response.was_running = found->running;
        job_end(own, found, JOB_CANCELLED, "it was cancelled");
    }
    call_reply(own, call, &response);
}

static void take_for_job(engine *own, engine_call *call) {
    job *found = g_hash_table_lookup(own->by_id, call->id);
    if (!found)
        call_refuse(own, call, CODE_NOT_FOUND,
                    "there is no job '%s'; the last %zu results are kept, for %g s", call->id,
                    own->limits.kept_results, (double)own->limits.kept_ns / SECOND_NS);
    else if (call->method == METHOD_CANCEL)
        cancel(own, call, found);
    else
        await_job(own, call, found);
}

static void preload(engine *own, engine_call *call) {
    key *asked = &own->keys[call->circuit];
    Cuzk__V1__PreloadSrsResponse response = CUZK__V1__PRELOAD_SRS_RESPONSE__INIT;
    reason why;
    if (asked->state == KEY_READY) {
        asked->last_used = call->arrived;
        response.already_loaded = true;
        call_reply(own, call, &response);
    } else if (own->stopped) {
        call_refuse(own, call, CODE_UNAVAILABLE, STOPPING);
    } else if (key_demand(own, call->circuit, &why) != STATUS_OK) {
        call_refuse(own, call, CODE_RESOURCE_EXHAUSTED, "%s", why.text);
    } else {
        asked->wanted = true;
        start_waiting(own, call);
    }
}

static void evict(engine *own, engine_call *call) {
    key *asked = &own->keys[call->circuit];
    const size_t jobs = jobs_needing(own, call->circuit);
    if (jobs > 0) {
        call_refuse(own, call, CODE_FAILED_PRECONDITION, "%s is needed by %zu job%s",
                    circuit_id(call->circuit).text, jobs, jobs == 1 ? "" : "s");
        return;
    }
    Cuzk__V1__EvictSrsResponse response = CUZK__V1__EVICT_SRS_RESPONSE__INIT;
    response.was_loaded = key_is_open(asked);
    key_fail(own, call->circuit, 0, "the key was evicted before it had loaded");
    if (response.was_loaded) {
        response.freed_bytes = asked->bytes;
        key_evict(own, call->circuit, "on request");
    }
    call_reply(own, call, &response);
}

static bool may_wait(method which) {
    return which == METHOD_PROVE || which == METHOD_AWAIT || which == METHOD_PRELOAD;
}

void engine_take(engine *own, engine_call *call) {
    static void (*const handlers[METHODS])(engine *, engine_call *) = {
        [METHOD_SUBMIT] = submit,        [METHOD_PROVE] = submit,
        [METHOD_AWAIT] = take_for_job,   [METHOD_CANCEL] = take_for_job,
        [METHOD_STATUS] = answer_status, [METHOD_METRICS] = answer_metrics,
        [METHOD_PRELOAD] = preload,      [METHOD_EVICT] = evict};
    call->arrived = engine_now(own);
    if (call->refusal != CODE_OK && handlers[call->method] == submit)
        refuse_submission(own, call,
                          call->refusal == CODE_INVALID_ARGUMENT ? REFUSED_INVALID : REFUSED_FULL,
                          call->why.text);
    else if (call->refusal != CODE_OK)
        call_refuse(own, call, call->refusal, "%s", call->why.text);
    else if (may_wait(call->method) && own->waiting.length >= WAITING_MAX)
        call_refuse(own, call, CODE_RESOURCE_EXHAUSTED, "%d calls are waiting already",
                    WAITING_MAX);
    else
        handlers[call->method](own, call);
}

static void cancel_if_unwanted(engine *own, job *awaited) {
    bool wanted = awaited->detached;
    FOR_QUEUED(engine_call, other, own->waiting)
    wanted |= other->job == awaited;
    if (!wanted)
        job_end(own, awaited, JOB_CANCELLED, "its client left, or its deadline passed");
}

void engine_abandon(engine *own, engine_call *call) {
    stop_waiting(own, call);
    if (call->job)
        cancel_if_unwanted(own, call->job);
}

// Gives the time until the next one is due.
static uint64_t time_out_calls(engine *own) {
    const uint64_t now = engine_now(own);
    uint64_t next = TICK_NS;
    FOR_QUEUED(engine_call, call, own->waiting) {
        const uint64_t waited_ms = (now - call->arrived) / MILLISECOND_NS;
        job *awaited = call->job;
        if (call->timeout_ms > waited_ms) {
            next = MIN(next / MILLISECOND_NS, call->timeout_ms - waited_ms) * MILLISECOND_NS;
        } else if (call->timeout_ms > 0) {
            call_reply_with_job(own, call, awaited);
            cancel_if_unwanted(own, awaited);
        }
    }
    return next;
}

uint64_t engine_advance(engine *own) {
    const uint64_t next = time_out_calls(own);
    tasks_watch(own);
    schedule(own);
    jobs_expire(own, own->limits.kept_results);
    return next;
}

void engine_stop(engine *own) {
    own->stopped = own->stopped ? own->stopped : engine_now(own);
    FOR_QUEUED(job, each, own->live)
    if (!each->running)
        job_end(own, each, JOB_CANCELLED, STOPPING);
    FOR_QUEUED(engine_call, call, own->waiting)
    if (!call->job)
        call_refuse(own, call, CODE_UNAVAILABLE, STOPPING);
    for (circuit_number which = 0; which < CIRCUITS; which++)
        own->keys[which].wanted = false;
}

bool engine_is_done(const engine *own) {
    if (!own->stopped || own->live.length > 0)
        return false;
    FOR_QUEUED(const job, each, own->finished)
    if (each->outcome == JOB_COMPLETED && !each->collected && each->ended >= own->stopped &&
        engine_now(own) < each->ended + LINGER_NS)
        return false;
    return true;
}
