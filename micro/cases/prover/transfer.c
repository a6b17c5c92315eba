#include "base/rng.h"
#include "cases/prover/stages.h"

enum { MIB = 1 << 20, WORDS_A_MIB = MIB / sizeof(uint64_t) };

typedef struct {
    const transfer_table *table;
    void *plan;
    size_t mib;
    uint64_t *source;
    uint64_t arrived[WORDS_A_MIB];
} transfer_state;

static const void *open_transfer(assay_job *job) {
    return start_cuda(job)->transfer;
}

// The source is ordinary private memory, as a prover's vectors are.
static void *setup(assay_job *job) {
    transfer_state *state = assay_memory(job, sizeof *state);
    state->table = assay_table(job);
    state->mib = (size_t)assay_number(job, "mib");
    state->source = assay_memory(job, state->mib * MIB);
    rng generator = rng_stream(assay_seed(job), 0);
    for (size_t i = 0; i < state->mib * WORDS_A_MIB; i++)
        state->source[i] = rng_next(&generator);
    reason why;
    require(job,
            state->table->open(&state->plan, (transfer_method)assay_word(job, "method"),
                               state->source, state->mib * MIB, &why),
            &why);
    return state;
}

static void reset(assay_job *job, void *opaque) {
    const transfer_state *state = opaque;
    reason why;
    require(job, state->table->clear(state->plan, &why), &why);
}

static uint64_t loop(assay_job *job, void *opaque, uint64_t iterations) {
    const transfer_state *state = opaque;
    readings phases = {0};
    reason why;
    require(job, state->table->send(state->plan, &phases, &why), &why);
    forward_readings(job, assay_phase, &phases);
    return iterations;
}

static void check(assay_job *job, void *opaque) {
    transfer_state *state = opaque;
    for (size_t i = 0; i < state->mib; i++) {
        reason why;
        require(job, state->table->read(state->plan, state->arrived, i * MIB, MIB, &why), &why);
        if (memcmp(state->arrived, state->source + i * WORDS_A_MIB, MIB) != 0)
            assay_fail(job, "MiB %zu on the device is not what was sent", i);
    }
}

// The words are in the order of transfer_method.
static const assay_option switches[] = {
    {.name = "method",
     .fallback = "ring",
     .help = "pin_once leaves its pinning untimed",
     .words = "pageable|pin_each|pin_once|ring"},
    {0},
};

static const assay_case transfer_case = {
    .name = "prover/transfer",
    .help = "sends a buffer of pageable memory to the GPU",
    .unit = "operation",
    .params =
        (const assay_option[]){
            {.name = "mib", .fallback = "1024", .help = "its size", .min = 1, .max = 1 << 16}, {0}},
    .variants = (const assay_variant[]){{.name = "cuda",
                                         .help = "by the chosen method",
                                         .open = open_transfer,
                                         .switches = switches,
                                         .module = CUDA_MODULE_FILE,
                                         .flags = ASSAY_GPU},
                                        {0}},
    .setup = setup,
    .reset = reset,
    .loop = loop,
    .check = check,
    .flags = ASSAY_ALL_CORES | ASSAY_ON_REQUEST,
};
ASSAY_REGISTER(transfer_case)
