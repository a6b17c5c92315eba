#include "ref/ntt.h"
#include "base/digest.h"
#include "cases/prover/stages.h"
#include "ref/curve.h"

enum { EDGES_LOG_MAX = 13 };

typedef struct {
    ref_ntt_claim claim;
    _Alignas(64) scalar coefficients[];
} ntt_input;

typedef struct {
    const ntt_table *table;
    const ntt_input *input;
    void *plan;
    scalar *values;
} ntt_state;

static const ref_field *job_field(assay_job *job) {
    return &ref_curve_of(job_curve(job))->scalars;
}

static unsigned job_log_n(assay_job *job) {
    unsigned log_n = (unsigned)assay_number(job, "log_n");
    assay_allow_seconds(job, 1e-5 * (double)((size_t)1 << log_n));
    return log_n;
}

static void prepare(assay_job *job) {
    unsigned log_n = job_log_n(job);
    ntt_input *input = assay_input_create(job, sizeof *input + (sizeof(scalar) << log_n));
    ref_ntt_make(job_field(job), input->coefficients, log_n, assay_seed(job));
    input->claim = ref_ntt_expect(job_field(job), input->coefficients, log_n, assay_seed(job));
}

static void *setup(assay_job *job) {
    unsigned log_n = job_log_n(job);
    ntt_state *state = assay_memory(job, sizeof *state);
    *state = (ntt_state){job_stages(job)->ntt, assay_input(job), NULL,
                         assay_memory(job, sizeof(scalar) << log_n)};
    reason why;
    require(job, state->table->open(&state->plan, log_n, &why), &why);
    return state;
}

static void reset(assay_job *job, void *opaque) {
    ntt_state *state = opaque;
    reason why;
    require(job, state->table->load(state->plan, state->input->coefficients, &why), &why);
}

static uint64_t loop(assay_job *job, void *opaque, uint64_t iterations) {
    ntt_state *state = opaque;
    readings phases;
    reason why;
    phases.count = 0;
    require(job, state->table->forward(state->plan, &phases, &why), &why);
    forward_readings(job, assay_phase, &phases);
    return iterations;
}

static void check(assay_job *job, void *opaque) {
    ntt_state *state = opaque;
    scalar sum;
    reason why;
    require(job, state->table->read(state->plan, state->values, &why), &why);
    require(job, ref_ntt_check(job_field(job), &sum, &state->input->claim, state->values, &why),
            &why);
    assay_digest(job, digest_bytes(DIGEST_START, &sum, sizeof sum));
}

static void check_edges(assay_job *job) {
    reason why;
    require(job,
            ref_ntt_check_edges(job_field(job), job_stages(job)->ntt, EDGES_LOG_MAX,
                                assay_seed(job), &why),
            &why);
}

static const assay_case ntt_case = {
    .name = "prover/ntt",
    .help = "a forward NTT in place, from natural to bit-reversed order",
    .unit = "operation",
    .params =
        (const assay_option[]){
            CURVE_PARAM,
            {.name = "log_n", .fallback = "16", .help = "2^log_n elements", .max = NTT_LOG_MAX},
            {0}},
    .variants =
        (const assay_variant[]){
            {.name = "cpu", .help = "radix 2, on all cores", .open = open_cpu_stages},
            {.name = "cuda",
             .help = "with the vector on the device",
             .open = open_cuda_stages,
             .module = CUDA_MODULE_FILE,
             .flags = ASSAY_GPU},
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
