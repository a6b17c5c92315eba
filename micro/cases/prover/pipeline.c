#include "groth16/pipeline.h"
#include "cases/prover/proof_job.h"
#include "circuit/containers.h"

#define AS_WORD(own, about) "|" #own
#define CONTAINER_WORDS (&FOR_EACH_CONTAINER(AS_WORD, AS_WORD, AS_WORD)[1])
#define AS_BASELINE(own, about) &own##_by_value,
#define AS_TABLE(own, about) &own##_table,
static const lc_table *const containers[] = {FOR_EACH_CONTAINER(AS_BASELINE, AS_TABLE, AS_TABLE)};

// For each row, which has about one wire: a, b, c, the witness, and its hints or its packed form;
// and a plain witness and an MSM's scratch space.
enum { SYNTHESIS_ROW_BYTES = 136, CPU_G2_ROW_BYTES = 72 };

typedef struct {
    proving_key key;
    pipeline *work;
    size_t count;
    circuit circuits[PROOFS_MAX];
    blinding hiding[PROOFS_MAX];
    proof made[PROOFS_MAX];
    pipeline_times times;
} pipeline_state;

static size_t job_proofs(assay_job *job) {
    return (size_t)assay_number(job, "proofs");
}

static void prepare(assay_job *job) {
    proof_job_prepare(job, job_proofs(job));
}

static pipeline_options job_options(assay_job *job, const netlist *shape, bool on_gpu) {
    const size_t cards = (size_t)assay_number_or(job, "cards", 1);
    pipeline_options options = {
        .container = containers[assay_word(job, "container")],
        .batch = min_size(max_size((size_t)assay_number(job, "batch"), cards), job_proofs(job)),
        .presize = assay_number(job, "presize"),
        .parallel_g2 = assay_number(job, "parallel_g2"),
        .pin = on_gpu && assay_number(job, "pin"),
        .overlap = assay_number(job, "overlap"),
        .proving = proof_job_options(job, job_curve(job)),
    };
    for (unsigned card = 0; card < cards; card++)
        options.cards.numbers[options.cards.count++] = card;
    if (options.container == &compiled_table && on_gpu && assay_number(job, "packed"))
        options.proving.circuit = shape;
    return options;
}

static const void *planned(assay_job *job, const stage_tables *stages) {
    netlist *shape = proof_job_shape(job);
    pipeline_options options = job_options(job, shape, stages->device);
    options.proving.skipped = (unsigned)options.parallel_g2 << QUERY_B2;
    const size_t rows = netlist_size_of(shape)->rows,
                 alive = min_size(options.batch << options.overlap, job_proofs(job));
    const size_t each =
        options.proving.circuit ? packed_witness_bytes(shape) : rows * SYNTHESIS_ROW_BYTES;
    proof_job_plan(job, shape, &stages[job_curve(job)], &options.proving, false,
                   alive * each +
                       (options.parallel_g2 ? options.batch * rows * CPU_G2_ROW_BYTES : 0));
    netlist_close(shape);
    return stages;
}

static const void *open_cpu(assay_job *job) {
    return planned(job, open_cpu_stages(job));
}

static const void *open_cuda(assay_job *job) {
    const stage_tables *stages = open_cuda_stages(job);
    reason why;
    for (unsigned card = (unsigned)assay_number(job, "cards"); card-- > 0;)
        require(job, stages->device->use(card, &why), &why);
    return planned(job, stages);
}

static const void *open_library(assay_job *job) {
    return planned(job, open_library_proof(job));
}

static void *setup(assay_job *job) {
    const proof_input *input = assay_input(job);
    pipeline_state *state = assay_memory(job, sizeof *state);
    state->count = job_proofs(job);
    const netlist *shape = proof_job_shape(job);
    for (size_t i = 0; i < state->count; i++) {
        state->circuits[i] = proof_job_circuit(job, shape, i);
        state->hiding[i] = proof_job_blinding(job, input->curve, i);
    }
    proof_job_allow(job, input->key_bytes, state->count);
    state->key = proof_job_key(job);
    size_t rows = state->key.rows.size.rows - state->key.verifier.inputs;
    // Synthesis brings a, b and c, so the matrices need no room on a GPU.
    state->key.rows = (matrices){0};
    pipeline_options options = job_options(job, shape, job_stages(job)->device);
    const circuit blank = netlist_circuit(shape, NULL);
    reason why;
    require(job,
            pipeline_open(&state->work, &state->key, job_stages(job), &blank, rows, &options, &why),
            &why);
    return state;
}

static void reset(assay_job *job, void *opaque) {
    pipeline_state *state = opaque;
    (void)job;
    memset(state->made, 0xa5, state->count * sizeof *state->made);
}

static void run(assay_job *job, pipeline_state *state, readings *phases) {
    reason why;
    require(job,
            pipeline_run(state->work, state->made, state->circuits, state->hiding, state->count,
                         &state->times, phases, &why),
            &why);
}

static uint64_t loop(assay_job *job, void *opaque, uint64_t iterations) {
    pipeline_state *state = opaque;
    readings phases = {0};
    run(job, state, &phases);
    forward_readings(job, assay_phase, &phases);
    return iterations * state->count;
}

// The gate's own run was the first, and so a cold one.
static void check(assay_job *job, void *opaque) {
    pipeline_state *state = opaque;
    proof_job_check(job, state->made, state->count);
    if (!assay_gating(job))
        return;
    reset(job, state);
    run(job, state, &(readings){0});
    proof_job_check(job, state->made, state->count);
    assay_fact(job, "latency_ms", state->times.latency / 1e6);
    assay_fact(job, "proofs_a_second", 1e9 * (double)state->count / state->times.wall);
    assay_fact(job, "idle_%", 100 * state->times.idle / state->times.wall);
    readings facts = {0};
    pipeline_describe(state->work, &facts);
    forward_readings(job, assay_fact, &facts);
}

#define PIPELINE_SWITCHES                                                                          \
    {.name = "container",                                                                          \
     .fallback = "compiled",                                                                       \
     .help = "for linear combinations",                                                            \
     .words = CONTAINER_WORDS},                                                                    \
        {.name = "presize",                                                                        \
         .fallback = "1",                                                                          \
         .help = "make room for a, b, c and the witness at once",                                  \
         .max = 1},                                                                                \
        {.name = "parallel_g2",                                                                    \
         .fallback = "0",                                                                          \
         .help = "a batch's G2 sums side by side on the CPU",                                      \
         .max = 1},                                                                                \
        WINDOW_PER_MSM_SWITCH,                                                                     \
        {.name = "overlap",                                                                        \
         .fallback = "1",                                                                          \
         .help = "synthesise the next batch while proving this one",                               \
         .max = 1},                                                                                \
    {                                                                                              \
        .name = "batch", .fallback = "2", .help = "circuits that are synthesised side by side",    \
        .min = 1, .max = PIPELINE_BATCH_MAX                                                        \
    }

#define CUDA_PIPELINE_SWITCHES                                                                     \
    {.name = "packed",                                                                             \
     .fallback = "1",                                                                              \
     .help = "with compiled, send only a packed witness, and evaluate the rows on the card",       \
     .max = 1},                                                                                    \
        {.name = "pin",                                                                            \
         .fallback = "0",                                                                          \
         .help = "page-lock what is sent, for each proof",                                         \
         .max = 1},                                                                                \
        CUDA_PROVER_SWITCHES

static const assay_option library_switches[] = {
    LIBRARY_PROOF_SWITCHES, PIPELINE_SWITCHES, CUDA_PIPELINE_SWITCHES, {0}};

static const assay_option cuda_switches[] = {
    PIPELINE_SWITCHES,
    CUDA_PIPELINE_SWITCHES,
    {.name = "cards",
     .fallback = "1",
     .help = "how many share each batch, which is then at least as large",
     .min = 1,
     .max = CARDS_MAX},
    {0},
};

static const assay_case pipeline_case = {
    .name = "prover/pipeline",
    .help = "synthesis and proving for several instances of a circuit, with the key loaded",
    .unit = "proof",
    .params = (const assay_option[]){CURVE_PARAM,
                                     CIRCUIT_PARAMS,
                                     {.name = "proofs",
                                      .fallback = "4",
                                      .help = "or partitions, each with its own witness",
                                      .min = 1,
                                      .max = PROOFS_MAX},
                                     {0}},
    .variants =
        (const assay_variant[]){
            CPU_VARIANT_OF(open_cpu, "on all cores", PIPELINE_SWITCHES, ISA_SWITCH),
            CUDA_VARIANT_OF(open_cuda, "synthesis on the CPU, and proving on the device",
                            cuda_switches),
            LIBRARY_PROOF_VARIANTS(open_library, library_switches),
            {0}},
    .prepare = prepare,
    .setup = setup,
    .reset = reset,
    .loop = loop,
    .check = check,
    .flags = ASSAY_ALL_CORES | ASSAY_ON_REQUEST,
};
ASSAY_REGISTER(pipeline_case)
