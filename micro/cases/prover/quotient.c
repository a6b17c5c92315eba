#include "ref/quotient.h"
#include "base/digest.h"
#include "cases/prover/stages.h"

enum { EDGES_LOG_MAX = 12 };
static const double SECONDS_A_ROW = 5e-5;

typedef struct {
    ref_quotient_claim claim;
    _Alignas(64) scalar sides[]; // a, then b, then c
} quotient_input;

typedef struct {
    const quotient_table *table;
    const quotient_input *input;
    void *plan;
    scalar *h;
} quotient_state;

static row_values values_of(const quotient_input *input, unsigned log_n) {
    size_t rows = (size_t)1 << log_n;
    return (row_values){{input->sides, input->sides + rows, input->sides + 2 * rows}, rows};
}

static void prepare(assay_job *job) {
    unsigned log_n = job_log_n(job, SECONDS_A_ROW);
    quotient_input *input =
        assay_input_create(job, sizeof *input + (SIDES * sizeof(scalar) << log_n));
    row_values values = values_of(input, log_n);
    ref_fill_uniform(job_ref_scalars(job), input->sides, 2 * values.rows, assay_seed(job));
    ref_complete_rows(job_ref_scalars(job), input->sides + 2 * values.rows, values.sides[SIDE_A],
                      values.sides[SIDE_B], values.rows);
    input->claim = ref_quotient_expect(job_ref_scalars(job), &values, log_n, assay_seed(job));
}

static void *setup(assay_job *job) {
    unsigned log_n = job_log_n(job, SECONDS_A_ROW);
    quotient_state *state = assay_memory(job, sizeof *state);
    *state = (quotient_state){job_stages(job)->quotient, assay_input(job), NULL,
                              assay_memory(job, sizeof(scalar) << log_n)};
    reason why;
    require(job, state->table->open(&state->plan, log_n, NULL, &why), &why);
    return state;
}

static void reset(assay_job *job, void *opaque) {
    const quotient_state *state = opaque;
    row_values values = values_of(state->input, state->input->claim.log_n);
    reason why;
    require(job, state->table->load(state->plan, &values, &(readings){0}, &why), &why);
}

static uint64_t loop(assay_job *job, void *opaque, uint64_t iterations) {
    const quotient_state *state = opaque;
    const scalar *resident;
    readings phases = {0};
    reason why;
    require(job, state->table->run(state->plan, &resident, &phases, &why), &why);
    forward_readings(job, assay_phase, &phases);
    return iterations;
}

static void check(assay_job *job, void *opaque) {
    const quotient_state *state = opaque;
    const ref_quotient_claim *claim = &state->input->claim;
    reason why;
    require(job, state->table->read(state->plan, state->h, &why), &why);
    require(job, ref_quotient_check(job_ref_scalars(job), claim, state->h, &why), &why);
    assay_digest(job, digest_bytes(DIGEST_START, &claim->value, sizeof claim->value));
}

static void check_edges(assay_job *job) {
    reason why;
    require(job,
            ref_quotient_check_edges(job_ref_scalars(job), job_stages(job)->quotient, EDGES_LOG_MAX,
                                     assay_seed(job), &why),
            &why);
}

static const assay_case quotient_case = {
    .name = "prover/quotient",
    .help = "from a, b and c to h, by three inverse NTTs and three on a coset",
    .unit = "operation",
    .params =
        (const assay_option[]){
            CURVE_PARAM,
            {.name = "log_n", .fallback = "16", .help = "2^log_n rows", .max = COSET_LOG_MAX},
            {0}},
    .variants = (const assay_variant[]){CPU_VARIANT("on all cores", ISA_SWITCH),
                                        CUDA_VARIANT("with the vectors on the device", NULL),
                                        {0}},
    .prepare = prepare,
    .setup = setup,
    .reset = reset,
    .loop = loop,
    .check = check,
    .clauses = (const assay_clause[]){{.name = "edges", .check = check_edges}, {0}},
    .flags = ASSAY_ALL_CORES | ASSAY_ON_REQUEST,
};
ASSAY_REGISTER(quotient_case)
