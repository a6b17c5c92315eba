// prover/service: the same batch through each of several daemons.
#include <dlfcn.h>
#include <math.h>
#include <unistd.h>

#include "base/numbers.h"
#include "cases/circuits/circuits.h"
#include "service/load/load.h"
#include "stamp/worker_sources.h"

enum { TIMELINE_JOBS = 64 };
// Between one proof and the next, for which a daemon may have to load a key and prove on a CPU.
static const double PROOF_SECONDS = 3600, WAIT_SECONDS = 3;

typedef struct {
    connection *link;
    proof_order order;
    filecoin_verifier *verifier;
    job_batch batch;
    bool unverified;
} service_state;

static const void *open_module(assay_job *job) {
    const char *path = assay_module_path(job);
    if (!*assay_text(job, "address"))
        assay_skip(job, "give the daemons' addresses, as in --variants unix:a.sock,127.0.0.1:9820");
    if (!*assay_text(job, "params"))
        assay_refuse(job, "give the folder with the .vk, to verify the proofs: --set params=DIR");
    if (access(path, F_OK) != 0)
        assay_skip(job, LOAD_MODULE_FILE " is not built (`scripts/setup service` builds it)");
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const load_table *table = module ? dlsym(module, LOAD_MODULE_SYMBOL) : NULL;
    if (!table)
        assay_skip(job, "%s", dlerror());
    if (strcmp(table->sources, WORKER_SOURCES) != 0)
        assay_fail(job, LOAD_MODULE_FILE " is stale; run `ninja service`");
    return table;
}

static const char *text_or_null(assay_job *job, const char *name) {
    return *assay_text(job, name) ? assay_text(job, name) : NULL;
}

static void note_progress(void *job, size_t done) {
    (void)done;
    assay_progress(job);
}

// Whatever a daemon does wrong is that variant's failure, and leaves the others in the race.
static void send_batch(assay_job *job, service_state *state, job_batch *batch) {
    const load_table *table = assay_table(job);
    const load_plan asked = {&state->order, .context = job, .progress = note_progress};
    reason why;
    if (table->run(state->link, batch, &asked, &why) != STATUS_OK)
        assay_fail(job, "%s", why.text);
}

static void verify(assay_job *job, const service_state *state, const job_batch *batch) {
    reason why;
    require(job, batch_verify(batch, &state->order, state->verifier, &why), &why);
}

// One proof first, so that no batch pays for loading the key.
static void warm_up(assay_job *job, service_state *state) {
    job_batch one;
    reason why;
    require(job, batch_open(&one, &state->order, 1, &why), &why);
    send_batch(job, state, &one);
    verify(job, state, &one);
    batch_close(&one);
}

static void *setup(assay_job *job) {
    const load_table *table = assay_table(job);
    const size_t count = (size_t)assay_number(job, "proofs");
    const daemon_access access = {
        assay_text(job, "address"),
        {text_or_null(job, "tls_cert"), text_or_null(job, "tls_key"), text_or_null(job, "tls_ca")},
        WAIT_SECONDS};
    service_state *state = assay_memory(job, sizeof *state);
    vanilla_context context;
    reason why;
    vanilla *input = job_vanilla(job, (proof_kind)assay_word(job, "kind"), &context);
    const filecoin_shape shape = *vanilla_shape(input);
    assay_allow_seconds(job, PROOF_SECONDS);
    require(job, vanilla_check(input, &why), &why);
    require(job,
            order_open(&state->order, input, &context,
                       shape.kind == KIND_WINDOW_POST ? 0 : ONLY_PARTITION, &why),
            &why);
    require(job, filecoin_verifier_open(&state->verifier, &shape, assay_text(job, "params"), &why),
            &why);
    require(job, batch_open(&state->batch, &state->order, count, &why), &why);
    require(job,
            table->connect(&state->link, &access,
                           min_size((size_t)assay_number(job, "concurrency"), count), &why),
            &why);
    warm_up(job, state);
    return state;
}

// Every batch is verified, and not only the last.
static void reset(assay_job *job, void *opaque) {
    service_state *state = opaque;
    if (state->unverified)
        verify(job, state, &state->batch);
    state->unverified = false;
    memset(state->batch.proofs, 0, state->batch.count * state->order.proof_bytes);
}

static uint64_t loop(assay_job *job, void *opaque, uint64_t iterations) {
    service_state *state = opaque;
    job_batch *batch = &state->batch;
    send_batch(job, state, batch);
    state->unverified = true;
    for (const job_record *each = batch->records; each < batch->records + batch->count; each++)
        for (size_t stage = 0; stage < STAGES; stage++)
            assay_phase(job, stage_names[stage], each->stages[stage]);
    return iterations * batch->count;
}

// The protocol gives only each stage's length. So the first three follow each other from the job's
// arrival, and the card's ends with the job.
static void draw_job(assay_job *job, uint32_t row, const job_record *one) {
    const double arrived = fmax(one->ended - one->at_daemon, one->sent);
    double start = arrived;
    for (size_t stage = 0; stage < STAGE_CARD; stage++) {
        const double end = fmin(start + one->stages[stage], one->ended);
        assay_span(job, row, stage_names[stage], start, end);
        start = end;
    }
    assay_span(job, row, stage_names[STAGE_CARD],
               fmax(one->ended - one->stages[STAGE_CARD], arrived), one->ended);
}

static void check(assay_job *job, void *opaque) {
    service_state *state = opaque;
    const job_batch *batch = &state->batch;
    verify(job, state, batch);
    state->unverified = false;
    if (!assay_gating(job))
        return;
    double total = 0, longest = 0;
    for (uint32_t i = 0; i < batch->count; i++) {
        total += batch->records[i].ended - batch->records[i].sent;
        longest = fmax(longest, batch->records[i].ended - batch->records[i].sent);
        if (i < TIMELINE_JOBS)
            draw_job(job, i, &batch->records[i]);
    }
    assay_fact(job, "proofs_a_minute", 60e9 * (double)batch->count / batch->wall_ns);
    assay_fact(job, "latency_ms", total / (double)batch->count / 1e6);
    assay_fact(job, "longest_latency_ms", longest / 1e6);
}

#define TLS_PARAM(text, what)                                                                      \
    { .name = (text), .fallback = "", .kind = ASSAY_FILE, .help = (what) }

static const assay_case service_case = {
    .name = "prover/service",
    .help = "a batch of Filecoin proofs, through daemons that are running already",
    .unit = "proof",
    .params =
        (const assay_option[]){
            {.name = "kind", .fallback = "porep", .words = PROOF_KIND_WORDS, .help = "of proof"},
            FILECOIN_PARAMS,
            {.name = "params",
             .fallback = "",
             .kind = ASSAY_TEXT,
             .help = "the folder with the .vk of the daemons' key"},
            {.name = "proofs", .fallback = "8", .help = "in a batch", .min = 1, .max = 10000},
            {.name = "concurrency",
             .fallback = "4",
             .help = "the calls that wait at once",
             .min = 1,
             .max = CONCURRENCY_MAX},
            TLS_PARAM("tls_cert", "our certificate, for daemons that use TLS"),
            TLS_PARAM("tls_key", "its private key"),
            TLS_PARAM("tls_ca", "the authority that signs the daemons' certificates"),
            {0}},
    .variants =
        (const assay_variant[]){
            {.name = "daemon",
             .help = "unix:PATH or HOST:PORT",
             .open = open_module,
             .switches = (const assay_option[]){{.name = "address",
                                                 .help = "which may be the whole variant",
                                                 .fallback = "",
                                                 .kind = ASSAY_TEXT},
                                                {0}},
             .module = LOAD_MODULE_FILE,
             .flags = ASSAY_GPU | ASSAY_ADDRESS},
            {0}},
    .setup = setup,
    .reset = reset,
    .loop = loop,
    .check = check,
    .flags = ASSAY_ALL_CORES | ASSAY_ON_REQUEST,
};
ASSAY_REGISTER(service_case)
