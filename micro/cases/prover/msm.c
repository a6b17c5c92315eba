#include "ref/msm.h"
#include "base/digest.h"
#include "cases/prover/stages.h"

// Wider windows would only make the edge cases slow: their buckets are nearly all empty.
enum { EDGES_WINDOW_MAX = 12 };

// The points follow the scalars.
typedef struct {
    uint64_t sum[MSM_POINT_BYTES_MAX / 8];
    scalar scalars[];
} msm_input;

typedef struct {
    const msm_table *table;
    const msm_input *input;
    void *plan;
    uint64_t sum[MSM_POINT_BYTES_MAX / 8];
} msm_state;

static const ref_group *job_group(assay_job *job) {
    return &ref_curve_of(job_curve(job))->groups[assay_word(job, "group")];
}

static const msm_table *job_table(assay_job *job) {
    return job_stages(job)->msm[assay_word(job, "group")];
}

static size_t job_count(assay_job *job) {
    size_t count = (size_t)1 << assay_number(job, "log_n");
    // Time for the points on one slow core, and for the widest window's buckets.
    assay_allow_seconds(job, 2e-4 * (double)count +
                                 1e-4 * (double)(1 << assay_number_or(job, "window", 0)));
    return count;
}

static msm_options job_options(assay_job *job) {
    return (msm_options){(int)assay_number_or(job, "window", MSM_AUTO),
                         (int)assay_number_or(job, "tables", MSM_AUTO),
                         (int)assay_number_or(job, "affine_rounds", MSM_AUTO),
                         (int)assay_number_or(job, "memory_mib", MSM_AUTO)};
}

static void prepare(assay_job *job) {
    size_t count = job_count(job), point_bytes = ref_point_bytes(job_group(job));
    msm_input *input =
        assay_input_create(job, sizeof *input + count * (sizeof(scalar) + point_bytes));
    ref_msm_make(job_group(job), input->sum, input->scalars + count, input->scalars, count,
                 (scalar_mix)assay_word(job, "scalars"), assay_seed(job));
}

static void *setup(assay_job *job) {
    size_t count = job_count(job);
    msm_options options = job_options(job);
    msm_state *state = assay_memory(job, sizeof *state);
    state->table = job_table(job);
    state->input = assay_input(job);
    reason why;
    require(job,
            state->table->open(&state->plan, state->input->scalars + count, count, &options, &why),
            &why);
    require(job, state->table->load(state->plan, state->input->scalars, &why), &why);
    return state;
}

static void reset(assay_job *job, void *opaque) {
    msm_state *state = opaque;
    (void)job;
    memset(state->sum, 0xa5, sizeof state->sum);
}

static uint64_t loop(assay_job *job, void *opaque, uint64_t iterations) {
    msm_state *state = opaque;
    readings phases = {0};
    reason why;
    require(job, state->table->run(state->plan, state->sum, &phases, &why), &why);
    forward_readings(job, assay_phase, &phases);
    return iterations;
}

static void check(assay_job *job, void *opaque) {
    const msm_state *state = opaque;
    size_t bytes = ref_point_bytes(job_group(job));
    if (memcmp(state->sum, state->input->sum, bytes) != 0)
        assay_fail(
            job, "the sum is not the point that the scalars and the points' known multiples give");
    assay_digest(job, digest_bytes(DIGEST_START, state->sum, bytes));
    readings facts = {0};
    state->table->describe(state->plan, &facts);
    forward_readings(job, assay_fact, &facts);
}

// Small inputs never choose affine rounds or tables themselves, so those are forced too.
static void check_edges(assay_job *job) {
    msm_options options = job_options(job), forced = {MSM_WINDOW_MIN + 1, 1, 3, MSM_AUTO};
    if (options.window > EDGES_WINDOW_MAX)
        options.window = EDGES_WINDOW_MAX;
    reason why;
    require(job,
            ref_msm_check_edges(job_group(job), job_table(job), &options, assay_seed(job), &why),
            &why);
    require(job,
            ref_msm_check_edges(job_group(job), job_table(job), &forced, assay_seed(job), &why),
            &why);
}

#define WINDOW_SWITCH                                                                              \
    {                                                                                              \
        .name = "window", .fallback = "auto", .help = "bits in a signed digit", .words = "auto",   \
        .min = MSM_WINDOW_MIN, .max = MSM_WINDOW_MAX                                               \
    }

static const assay_option cuda_switches[] = {
    WINDOW_SWITCH,
    {.name = "tables",
     .fallback = "auto",
     .help = "keep each point's multiples; auto if they fit",
     .words = "auto",
     .max = 1},
    {.name = "affine_rounds",
     .fallback = "auto",
     .help = "rounds of batched affine additions",
     .words = "auto",
     .max = MSM_AFFINE_ROUNDS_MAX},
    {.name = "memory_mib",
     .fallback = "auto",
     .help = "device memory to stay within",
     .words = "auto",
     .min = 1,
     .max = 1 << 24},
    {0},
};

static const assay_case msm_case = {
    .name = "prover/msm",
    .help = "a multi-scalar multiplication, with its result on the host",
    .unit = "operation",
    .params =
        (const assay_option[]){
            CURVE_PARAM,
            {.name = "group", .fallback = "g1", .help = "the group", .words = "g1|g2"},
            {.name = "log_n", .fallback = "14", .help = "2^log_n points", .max = MSM_LOG_MAX},
            {.name = "scalars",
             .fallback = "uniform",
             .help = "a witness is 45% zeros and 45% ones",
             .words = "uniform|witness|equal"},
            {0}},
    .variants = (const assay_variant[]){{.name = "cpu",
                                         .help = "Pippenger with signed digits, on all cores",
                                         .open = open_cpu_stages,
                                         .switches = (const assay_option[]){WINDOW_SWITCH, {0}}},
                                        {.name = "cuda",
                                         .help = "with points and scalars on the device",
                                         .open = open_cuda_stages,
                                         .switches = cuda_switches,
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
ASSAY_REGISTER(msm_case)
