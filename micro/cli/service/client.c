// assay client ADDRESS ACTION ...
#include "cli/service/client.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "stats/stats.h"

// One call, on a connection of its own. The response is the arena's.
static status ask(void *response, method which, const void *message, reason *why) {
    connection *link;
    void *answer = NULL;
    if (client_connect(&link, 1, why) == STATUS_OK)
        connection_call(link, &answer, which, message, why);
    connection_close(link);
    memcpy(response, &answer, sizeof answer);
    return arena_own(answer, message_free) ? STATUS_OK : STATUS_BAD_INPUT;
}

size_t client_concurrency(size_t count) {
    return MIN(client_given.concurrency ? (size_t)client_given.concurrency : 2, count);
}

status client_connect(connection **link, size_t count, reason *why) {
    return connection_open(link, &client_given.access, client_concurrency(count), why);
}

void print_latencies(double *nanoseconds, size_t count) {
    static const struct {
        const char *name;
        double share;
    } ranks[] = {{"least", 0}, {"50%", 0.5}, {"90%", 0.9}, {"99%", 0.99}, {"most", 1}};
    const bool is_long = stats_median(nanoseconds, count) >= 1e9;
    printf("latency in %s:", is_long ? "s" : "ms");
    for (size_t i = 0; i < COUNT_OF(ranks); i++)
        printf("%s %s %.2f", i ? "," : "", ranks[i].name,
               stats_quantile(nanoseconds, count, ranks[i].share) / (is_long ? 1e9 : 1e6));
    putchar('\n');
}

static const char *size_text(uint64_t bytes) {
    return bytes >> 30 ? text_format("%.1f GiB", ldexp((double)bytes, -30))
                       : text_format("%.1f MiB", ldexp((double)bytes, -20));
}

static void print_status(const Cuzk__V1__GetStatusResponse *now) {
    printf("up for %" PRIu64 " s: %" PRIu64 " completed, %" PRIu64 " failed\n", now->uptime_seconds,
           now->total_proofs_completed, now->total_proofs_failed);
    for (size_t i = 0; i < now->n_gpus; i++) {
        const Cuzk__V1__GPUStatus *card = now->gpus[i];
        printf("card %" PRIu32 ": %s, %s of %s free, %s\n", card->ordinal,
               text_printable(card->name), size_text(card->vram_free_bytes),
               size_text(card->vram_total_bytes),
               *card->current_job_id
                   ? text_printable(text_format("proving %s (%s)", card->current_job_id,
                                                card->current_proof_kind))
                   : "idle");
    }
    printf("keys: %s%s\n", now->n_loaded_srs ? size_text(now->pinned_memory_bytes) : "none",
           now->pinned_memory_limit_bytes
               ? text_format(", of at most %s", size_text(now->pinned_memory_limit_bytes))
               : "");
    for (size_t i = 0; i < now->n_loaded_srs; i++) {
        const Cuzk__V1__SRSStatus *key = now->loaded_srs[i];
        printf("  %-14s %10s  %s, %" PRIu32 " job%s\n", text_printable(key->circuit_id),
               size_text(key->size_bytes),
               key->tier == CUZK__V1__SRSSTATUS__TIER__HOT ? "ready" : "loading", key->ref_count,
               key->ref_count == 1 ? "" : "s");
    }
    printf("%-16s %10s %8s\n", "jobs:", "pending", "running");
    for (size_t i = 0; i < now->n_queues; i++)
        printf("  %-14s %10" PRIu32 " %8" PRIu32 "\n", text_printable(now->queues[i]->proof_kind),
               now->queues[i]->pending, now->queues[i]->in_progress);
}

static const Cuzk__V1__GetStatusRequest status_request = CUZK__V1__GET_STATUS_REQUEST__INIT;

static const void *next_status_request(void *latencies, size_t index) {
    (void)latencies, (void)index;
    return &status_request;
}

static status note_latency(void *latencies, const call_ending *ending, reason *why) {
    ((double *)latencies)[ending->index] = (double)(ending->ended - ending->sent);
    return call_status(ending, why);
}

static status time_status(size_t count, reason *why) {
    double *latencies = arena_alloc(count, sizeof *latencies);
    const call_batch calls = {METHOD_STATUS, count, latencies, next_status_request, note_latency};
    connection *link;
    status outcome = client_connect(&link, count, why);
    const uint64_t began = clock_wall_ns();
    if (outcome == STATUS_OK)
        outcome = connection_run(link, &calls, why);
    if (outcome == STATUS_OK) {
        printf("%zu calls, %zu at a time, in %.2f s\n", count, client_concurrency(count),
               (double)(clock_wall_ns() - began) / 1e9);
        print_latencies(latencies, count);
    }
    connection_close(link);
    return outcome;
}

static status show_status(char **operands, reason *why) {
    Cuzk__V1__GetStatusResponse *response;
    (void)operands;
    if (client_given.count || client_given.concurrency)
        return time_status(client_given.count ? (size_t)client_given.count : 1000, why);
    const status outcome = ask(&response, METHOD_STATUS, &status_request, why);
    if (outcome == STATUS_OK)
        print_status(response);
    return outcome;
}

static status show_metrics(char **operands, reason *why) {
    static const Cuzk__V1__GetMetricsRequest message = CUZK__V1__GET_METRICS_REQUEST__INIT;
    Cuzk__V1__GetMetricsResponse *response;
    (void)operands;
    const status outcome = ask(&response, METHOD_METRICS, &message, why);
    const text_list lines =
        outcome == STATUS_OK ? text_split(response->prometheus_text, '\n') : (text_list){0};
    for (size_t i = 0; i < lines.count; i++)
        if (*lines.items[i])
            puts(text_printable(lines.items[i]));
    return outcome;
}

static status preload(char **operands, reason *why) {
    Cuzk__V1__PreloadSrsRequest message = CUZK__V1__PRELOAD_SRS_REQUEST__INIT;
    Cuzk__V1__PreloadSrsResponse *response;
    message.circuit_id = operands[0];
    const status outcome = ask(&response, METHOD_PRELOAD, &message, why);
    if (outcome == STATUS_OK)
        printf("%s %s\n", text_printable(operands[0]),
               response->already_loaded
                   ? "was loaded already"
                   : text_format("was loaded in %.2f s", (double)response->load_time_ms / 1e3));
    return outcome;
}

static status evict(char **operands, reason *why) {
    Cuzk__V1__EvictSrsRequest message = CUZK__V1__EVICT_SRS_REQUEST__INIT;
    Cuzk__V1__EvictSrsResponse *response;
    message.circuit_id = operands[0];
    const status outcome = ask(&response, METHOD_EVICT, &message, why);
    if (outcome == STATUS_OK)
        printf("%s %s\n", text_printable(operands[0]),
               response->was_loaded
                   ? text_format("was evicted, which frees %s", size_text(response->freed_bytes))
                   : "was not loaded");
    return outcome;
}

// The answer to CancelProof is the same for a job that waited and for one that had ended.
static status cancel(char **operands, reason *why) {
    Cuzk__V1__CancelProofRequest message = CUZK__V1__CANCEL_PROOF_REQUEST__INIT;
    Cuzk__V1__AwaitProofRequest check = CUZK__V1__AWAIT_PROOF_REQUEST__INIT;
    Cuzk__V1__CancelProofResponse *response;
    proof_result *result;
    message.job_id = check.job_id = operands[0];
    check.timeout_ms = 1;
    if (ask(&response, METHOD_CANCEL, &message, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    const char *id = text_printable(operands[0]);
    if (response->was_running)
        printf("job %s was running, and is cancelled\n", id);
    else if (ask(&result, METHOD_AWAIT, &check, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    else if (result->status == JOB_CANCELLED)
        printf("job %s is cancelled\n", id);
    else if (result->status == JOB_COMPLETED || result->status == JOB_FAILED)
        printf("job %s had %s already\n", id, job_outcome_name(result->status));
    else
        return FAIL(why, STATUS_FAULT, "the daemon did not cancel job %s", operands[0]);
    return STATUS_OK;
}

#define INPUT_OPTIONS                                                                              \
    "--params --priority --partition --sector-size --miner-id --sector-id --randomness "           \
    "--registered-proof "

// In the order of CLIENT_ACTION_WORDS.
static const struct action {
    status (*run)(char **operands, reason *why);
    const char *operands;
    size_t least, most;
    const char *options; // beyond those for the connection
} actions[] = {
    {client_single, "KIND INPUT", 1, 2, INPUT_OPTIONS "-o --request-id"},
    {client_batch, "KIND INPUT", 1, 2, INPUT_OPTIONS "--count --concurrency"},
    {show_status, "no operand", 0, 0, "--count --concurrency"},
    {preload, "a circuit, such as porep-32g", 1, 1, ""},
    {evict, "a circuit, such as porep-32g", 1, 1, ""},
    {show_metrics, "no operand", 0, 0, ""},
    {cancel, "a job's id", 1, 1, ""},
};

// An option that this action would silently ignore, or NULL.
static const char *stray_option(const struct action *own) {
    const text_list optional =
                        text_split(INPUT_OPTIONS "-o --request-id --count --concurrency", ' '),
                    taken = text_split(own->options, ' ');
    for (const option *one = client_command.options; one->name; one++) {
        if (!text_list_has(&optional, one->name) || text_list_has(&taken, one->name))
            continue;
        // A number that was not given is below its least.
        if (one->kind == OPTION_WHOLE ? *(int64_t *)one->into >= one->min
                                      : *(const char **)one->into != NULL)
            return one->name;
    }
    return NULL;
}

int client_run(const text_list *operands) {
    static const assay_option words = {.name = "ACTION", .words = CLIENT_ACTION_WORDS};
    reason why;
    if (operands->count < 2 || option_word(&words, operands->items[0]) >= 0)
        return complain(text_format("give the daemon's address, and then one of: %s",
                                    text_replace(CLIENT_ACTION_WORDS, '|', ", ")));
    const char *name = operands->items[1];
    const text_list valid = text_split(CLIENT_ACTION_WORDS, '|');
    if (!text_list_has(&valid, name))
        return complain(
            text_format("there is no action '%s'; %s", name, text_suggest(name, &valid)));
    const struct action *own = &actions[option_word(&words, name)];
    if (operands->count - 2 < own->least || operands->count - 2 > own->most)
        return complain(text_format("%s takes %s", name, own->operands));
    if (stray_option(own))
        return complain(text_format("%s has no use for %s", name, stray_option(own)));
    client_given.access.address = operands->items[0];
    return exit_status_of(own->run(operands->items + 2, &why), &why);
}
