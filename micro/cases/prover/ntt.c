#include "ref/ntt.h"
#include "base/digest.h"
#include "cases/prover/stages.h"

enum { EDGES_LOG_MAX = 13 };
static const double SECONDS_AN_ELEMENT = 1e-5;

typedef struct {
    ref_ntt_claim claim;
    _Alignas(64) scalar vector[];
} ntt_input;

typedef struct {
    const ntt_table *table;
    const ntt_input *input;
    void *plan;
    scalar *output;
} ntt_state;

static ntt_kind job_kind(assay_job *job) {
    return (ntt_kind)assay_word(job, "transform");
}

static void prepare(assay_job *job) {
    unsigned log_n = job_log_n(job, SECONDS_AN_ELEMENT);
    reason why;
    require(job, ntt_validate(log_n, job_kind(job) == NTT_COSET, &why), &why);
    ntt_input *input = assay_input_create(job, sizeof *input + (sizeof(scalar) << log_n));
    ref_fill_uniform(job_ref_scalars(job), input->vector, (size_t)1 << log_n, assay_seed(job));
    input->claim =
        ref_ntt_expect(job_ref_scalars(job), input->vector, log_n, job_kind(job), assay_seed(job));
}

static void *setup(assay_job *job) {
    unsigned log_n = job_log_n(job, SECONDS_AN_ELEMENT);
    ntt_state *state = assay_memory(job, sizeof *state);
    *state = (ntt_state){job_stages(job)->ntt, assay_input(job), NULL,
                         assay_memory(job, sizeof(scalar) << log_n)};
    reason why;
    require(job, state->table->open(&state->plan, log_n, job_kind(job), &why), &why);
    return state;
}

static void reset(assay_job *job, void *opaque) {
    ntt_state *state = opaque;
    reason why;
    require(job, state->table->load(state->plan, state->input->vector, &why), &why);
}

static uint64_t loop(assay_job *job, void *opaque, uint64_t iterations) {
    ntt_state *state = opaque;
    readings phases;
    reason why;
    phases.count = 0;
    require(job, state->table->run(state->plan, &phases, &why), &why);
    forward_readings(job, assay_phase, &phases);
    return iterations;
}

// The output has been shown to have the claim's sum, which is its fingerprint.
static void check(assay_job *job, void *opaque) {
    ntt_state *state = opaque;
    const ref_ntt_claim *claim = &state->input->claim;
    reason why;
    require(job, state->table->read(state->plan, state->output, &why), &why);
    require(job, ref_ntt_check(job_ref_scalars(job), claim, state->output, &why), &why);
    assay_digest(job, digest_bytes(DIGEST_START, &claim->sum, sizeof claim->sum));
}

static void check_edges(assay_job *job) {
    reason why;
    require(job,
            ref_ntt_check_edges(job_ref_scalars(job), job_stages(job)->ntt, EDGES_LOG_MAX,
                                job_kind(job), assay_seed(job), &why),
            &why);
}

static const assay_case ntt_case = {
    .name = "prover/ntt",
    .help = "an NTT in place; coefficients are in natural order, and values in bit-reversed",
    .unit = "operation",
    .params =
        (const assay_option[]){
            CURVE_PARAM,
            {.name = "log_n", .fallback = "16", .help = "2^log_n elements", .max = NTT_LOG_MAX},
            // In the order of ntt_kind.
            {.name = "transform",
             .fallback = "forward",
             .help = "coset is forward, at the odd roots of twice the order",
             .words = "forward|inverse|coset"},
            {0}},
    .variants = (const assay_variant[]){CPU_VARIANT("six stages a pass, on all cores", ISA_SWITCH),
                                        CUDA_VARIANT("with the vector on the device", NULL),
                                        {.name = NTT_SYMBOL,
                                         .help = "your own NTT, from ASSAY_EXPORT_NTT",
                                         .open = open_library_ntt,
                                         .flags = ASSAY_LIBRARY},
                                        {0}},
    .prepare = prepare,
    .setup = setup,
    .reset = reset,
    .loop = loop,
    .check = check,
    .clauses = (const assay_clause[]){{.name = "edges", .check = check_edges}, {0}},
    .flags = ASSAY_ALL_CORES,
};
ASSAY_REGISTER(ntt_case)
