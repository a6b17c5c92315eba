#include "service/load/load.h"

#include <glib.h>
#include <string.h>

#include "base/clock.h"
#include "service/load/request.h"
#include "service/rpc/client.h"
#include "stamp/worker_sources.h"

typedef struct {
    const load_plan *asked;
    job_batch *batch;
    Cuzk__V1__ProveRequest request;
    uint64_t began;
    size_t done;
} load_state;

static const void *next_request(void *context, size_t index) {
    load_state *state = context;
    const char *chosen = state->asked->request_id;
    (void)index;
    g_free(state->request.submit->request_id);
    state->request.submit->request_id = chosen ? g_strdup(chosen) : g_uuid_string_random();
    return &state->request;
}

static status take_result(void *context, const call_ending *ending, reason *why) {
    load_state *state = context;
    const size_t bytes = state->asked->order->proof_bytes;
    if (ending->code != CODE_OK)
        return call_status(ending, why);
    const proof_result *result = ((const Cuzk__V1__ProveResponse *)ending->response)->result;
    if (!result)
        return FAIL(why, STATUS_FAULT, "the daemon answered with no result");
    if (result->status != JOB_COMPLETED)
        return FAIL(why, STATUS_FAULT, "job %s: %s%s%s", result->job_id,
                    job_outcome_name(result->status), *result->error_message ? ": " : "",
                    result->error_message);
    if (result->proof.len != bytes)
        return FAIL(why, STATUS_INVALID, "the proof of job %s has %zu bytes, and should have %zu",
                    result->job_id, result->proof.len, bytes);
    job_batch *batch = state->batch;
    memcpy(batch->proofs + ending->index * bytes, result->proof.data, bytes);
    g_strlcpy(batch->last_id, result->job_id, sizeof batch->last_id);
    batch->wall_ns = (double)(ending->ended - state->began);
    batch->records[ending->index] =
        (job_record){(double)(ending->sent - state->began),
                     batch->wall_ns,
                     {1e6 * (double)result->queue_wait_ms, 1e6 * (double)result->srs_load_ms,
                      1e6 * (double)result->synthesis_ms, 1e6 * (double)result->gpu_compute_ms},
                     1e6 * (double)result->total_ms};
    if (state->asked->progress)
        state->asked->progress(state->asked->context, ++state->done);
    return STATUS_OK;
}

static status run(connection *link, job_batch *batch, const load_plan *asked, reason *why) {
    proof_request submit = request_of(asked->order);
    load_state state = {asked, batch, CUZK__V1__PROVE_REQUEST__INIT, clock_wall_ns()};
    submit.request_id = NULL;
    submit.priority = (Cuzk__V1__Priority)asked->priority;
    state.request.submit = &submit;
    const status outcome = connection_run(
        link, &(call_batch){METHOD_PROVE, batch->count, &state, next_request, take_result}, why);
    g_free(submit.request_id);
    g_free(submit.vanilla_proofs);
    return outcome;
}

const load_table assay_load_table = {WORKER_SOURCES, connection_open, run};
