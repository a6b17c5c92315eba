// prover/field and prover/point. Every chain's output is compared with GMP's.
#include "ref/rates.h"
#include "base/digest.h"
#include "cases/prover/stages.h"

enum { CHAINS_LOG_MAX = 24 };
static const double SECONDS_A_CHAIN = 1e-3;

// The input has the expected outputs, and then the table's inputs.
typedef struct {
    const rate_table *table;
    void *plan;
    size_t count, bytes, operations; // the last two are a chain's
    char *outputs;
} rate_state;

static size_t job_chains(assay_job *job) {
    return (size_t)1 << job_log_n(job, SECONDS_A_CHAIN);
}

static const ref_field *job_field(assay_job *job) {
    return ref_field_of(job_curve(job), (field_id)assay_word(job, "field"));
}

static void prepare_field(assay_job *job) {
    size_t count = job_chains(job), bytes = ref_element_bytes(job_field(job));
    char *input = assay_input_create(job, 3 * count * bytes);
    ref_products_make(job_field(job), input, input + count * bytes, count, assay_seed(job));
}

static void prepare_point(assay_job *job) {
    size_t count = job_chains(job), bytes = ref_point_bytes(job_ref_group(job));
    char *input = assay_input_create(job, (2 * count + CHAIN_ADDITIONS) * bytes);
    ref_additions_make(job_ref_group(job), input, input + count * bytes, count, assay_seed(job));
}

static void *setup(assay_job *job, const rate_table *table, size_t bytes, size_t operations,
                   bool affine) {
    size_t count = job_chains(job);
    rate_state *state = assay_memory(job, sizeof *state);
    *state = (rate_state){table, NULL, count, bytes, operations, assay_memory(job, count * bytes)};
    reason why;
    require(job,
            table->open(&state->plan, (const char *)assay_input(job) + count * bytes, count, affine,
                        &why),
            &why);
    return state;
}

static void *setup_field(assay_job *job) {
    return setup(job, job_stages(job)->products[assay_word(job, "field")],
                 ref_element_bytes(job_field(job)), CHAIN_PRODUCTS, false);
}

static void *setup_point(assay_job *job) {
    return setup(job, job_stages(job)->additions[job_group(job)],
                 ref_point_bytes(job_ref_group(job)), CHAIN_ADDITIONS,
                 assay_word(job, "form") == 0);
}

static uint64_t loop(assay_job *job, void *opaque, uint64_t iterations) {
    const rate_state *state = opaque;
    readings phases = {0};
    reason why;
    for (uint64_t i = 0; i < iterations; i++)
        require(job, state->table->run(state->plan, &phases, &why), &why);
    forward_readings(job, assay_phase, &phases);
    return iterations * state->count * state->operations;
}

static void check(assay_job *job, void *opaque) {
    const rate_state *state = opaque;
    const char *expected = assay_input(job);
    reason why;
    require(job, state->table->read(state->plan, state->outputs, &why), &why);
    for (size_t i = 0; i < state->count; i++)
        if (memcmp(state->outputs + i * state->bytes, expected + i * state->bytes, state->bytes) !=
            0)
            assay_fail(job, "chain %zu does not end where GMP's does", i);
    assay_digest(job, digest_bytes(DIGEST_START, state->outputs, state->count * state->bytes));
}

#define CHAINS_PARAM                                                                               \
    {                                                                                              \
        .name = "log_n", .fallback = "13", .help = "2^log_n chains; a GPU needs about 2^20",       \
        .max = CHAINS_LOG_MAX                                                                      \
    }

static const assay_case field_case = {
    .name = "prover/field",
    .help = "independent chains of 256 Montgomery products",
    .unit = "product",
    .params = (const assay_option[]){CURVE_PARAM,
                                     // In the order of field_id.
                                     {.name = "field",
                                      .fallback = "fp",
                                      .help = "the scalars', or G1's or G2's coordinates'",
                                      .words = "fr|fp|fp2"},
                                     CHAINS_PARAM,
                                     {0}},
    .variants = (const assay_variant[]){CPU_VARIANT("on all cores", ISA_SWITCH),
                                        CUDA_VARIANT("a chain to each thread", NULL),
                                        {0}},
    .prepare = prepare_field,
    .setup = setup_field,
    .loop = loop,
    .check = check,
    .flags = ASSAY_ALL_CORES | ASSAY_ON_REQUEST,
};
ASSAY_REGISTER(field_case)

#define FORM_SWITCH                                                                                \
    {                                                                                              \
        .name = "form", .fallback = "affine",                                                      \
        .help = "batched affine additions, or mixed XYZZ ones", .words = "affine|xyzz"             \
    }

static const assay_option cuda_switches[] = {FORM_SWITCH, {0}};

static const assay_case point_case = {
    .name = "prover/point",
    .help = "independent sums of 32 points, of which 31 are in the cache",
    .unit = "addition",
    .params = (const assay_option[]){CURVE_PARAM, GROUP_PARAM, CHAINS_PARAM, {0}},
    .variants = (const assay_variant[]){CPU_VARIANT("on all cores", FORM_SWITCH, ISA_SWITCH),
                                        CUDA_VARIANT("with the MSM's kernels", cuda_switches),
                                        {0}},
    .prepare = prepare_point,
    .setup = setup_point,
    .loop = loop,
    .check = check,
    .flags = ASSAY_ALL_CORES | ASSAY_ON_REQUEST,
};
ASSAY_REGISTER(point_case)
