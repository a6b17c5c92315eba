// assay client ADDRESS single|batch KIND INPUT
#include "cli/filecoin/proof_file.h"
#include "cli/service/client.h"
#include "os/activity.h"
#include "service/load/load.h"

enum { KIND, INPUT, BATCH_COUNT = 10 };

typedef struct {
    proof_order order;
    filecoin_verifier *verifier; // NULL without --params
    job_batch batch;
} proving;

static status open_input(vanilla **input, const vanilla_context *context, char **operands,
                         reason *why) {
    filecoin_shape shape;
    if (!operands[INPUT] == !filecoin_given.sector_size)
        return FAIL(why, STATUS_BAD_INPUT,
                    "after the kind, give either an input or --sector-size for a sparse sector");
    if (operands[INPUT])
        return filecoin_read_input(input, operands[KIND], operands[INPUT], why);
    if (filecoin_asked_shape(&shape, operands[KIND], why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    activity_begin("making a sparse sector");
    return vanilla_make(input, &shape, context, given.asked.options.seed, why);
}

static status read_priority(int *number, reason *why) {
    static const assay_option levels = {.name = "--priority", .words = PRIORITY_WORDS};
    const char *word = client_given.priority;
    *number = word ? option_word(&levels, word) + 1 : 0;
    return word ? option_validate(&levels, word, why) : STATUS_OK;
}

static void show_progress(void *batch, size_t done) {
    activity_count(done, ((const job_batch *)batch)->count);
}

static status send_jobs(proving *work, const load_plan *asked, reason *why) {
    const size_t count = work->batch.count;
    connection *link;
    status outcome = client_connect(&link, count, why);
    activity_begin(text_format("proving at %s", client_given.access.address));
    activity_count(0, count > 1 ? count : 0);
    if (outcome == STATUS_OK)
        outcome = assay_load_table.run(link, &work->batch, asked, why);
    connection_close(link);
    return outcome;
}

// Proofs are verified once all are in, so that this takes no time from a daemon on the same host.
static status prove(proving *work, char **operands, size_t count, reason *why) {
    load_plan asked = {&work->order, client_given.request_id, .context = &work->batch,
                       .progress = count > 1 ? show_progress : NULL};
    vanilla_context context;
    vanilla *input;
    status outcome = read_priority(&asked.priority, why);
    if (outcome == STATUS_OK)
        outcome = filecoin_context(&context, why);
    if (outcome == STATUS_OK)
        outcome = open_input(&input, &context, operands, why);
    if (outcome == STATUS_OK)
        outcome = order_open(&work->order, input, &context, client_given.partition, why);
    if (outcome == STATUS_OK && client_given.folder)
        outcome = filecoin_verifier_open(&work->verifier, vanilla_shape(work->order.input),
                                         client_given.folder, why);
    if (outcome == STATUS_OK)
        outcome = batch_open(&work->batch, &work->order, count, why);
    if (outcome == STATUS_OK)
        outcome = send_jobs(work, &asked, why);
    if (outcome == STATUS_OK && work->verifier) {
        activity_begin("verifying");
        outcome = batch_verify(&work->batch, &work->order, work->verifier, why);
    }
    activity_end();
    if (outcome == STATUS_OK && work->verifier)
        warn_if_unsafe(filecoin_verifier_key(work->verifier),
                       key_title(vanilla_shape(work->order.input)));
    return outcome;
}

static void proving_close(proving *work) {
    batch_close(&work->batch);
    filecoin_verifier_close(work->verifier);
    order_close(&work->order);
}

static const char *verification_of(const proving *work) {
    return work->verifier ? "verified" : "not verified here (--params does that)";
}

static void print_mean_times(FILE *out, const job_batch *batch) {
    double stages[STAGES] = {0}, at_daemon = 0, latency = 0;
    for (const job_record *each = batch->records; each < batch->records + batch->count; each++) {
        for (size_t stage = 0; stage < STAGES; stage++)
            stages[stage] += each->stages[stage];
        at_daemon += each->at_daemon;
        latency += each->ended - each->sent;
    }
    const double scale = 1e9 * (double)batch->count;
    for (size_t stage = 0; stage < STAGES; stage++)
        fprintf(out, "  %-14s %9.3f s\n", stage_names[stage], stages[stage] / scale);
    fprintf(out, "  %-14s %9.3f s\n  %-14s %9.3f s\n", "at the daemon", at_daemon / scale,
            "with transfer", latency / scale);
}

status client_single(char **operands, reason *why) {
    output_file file = {client_given.output, &proofs_kind};
    proving work = {0};
    if (operands[INPUT])
        text_list_add(&given.inputs, operands[INPUT]);
    status outcome = file.path ? outputs_check(&file, 1, &given.inputs, why) : STATUS_OK;
    if (outcome == STATUS_OK)
        outcome = prove(&work, operands, 1, why);
    file.bytes = work.batch.proofs;
    file.size = work.order.proof_bytes;
    if (outcome == STATUS_OK && file.path)
        outcome = outputs_write(&file, 1, why);
    if (outcome == STATUS_OK) {
        FILE *out = file.path && output_is_stdout(file.path) ? stderr : stdout;
        fprintf(out, "job %s: a proof of %zu bytes, %s\n", text_printable(work.batch.last_id),
                file.size, verification_of(&work));
        print_mean_times(out, &work.batch);
    }
    proving_close(&work);
    return outcome;
}

static void print_batch(const proving *work) {
    const job_batch *batch = &work->batch;
    double *latencies = arena_alloc(batch->count, sizeof *latencies);
    for (size_t i = 0; i < batch->count; i++)
        latencies[i] = batch->records[i].ended - batch->records[i].sent;
    printf("%zu proof%s, %zu at a time, in %.2f s, %s\n%.2f proofs a minute\n", batch->count,
           batch->count == 1 ? "" : "s", client_concurrency(batch->count), batch->wall_ns / 1e9,
           verification_of(work), 60e9 * (double)batch->count / batch->wall_ns);
    print_latencies(latencies, batch->count);
    puts("a job's mean times:");
    print_mean_times(stdout, batch);
}

status client_batch(char **operands, reason *why) {
    proving work = {0};
    const status outcome =
        prove(&work, operands, client_given.count ? (size_t)client_given.count : BATCH_COUNT, why);
    if (outcome == STATUS_OK)
        print_batch(&work);
    proving_close(&work);
    return outcome;
}
