// The synthesis of a netlist. Its outputs may be too large to keep a second copy, so each variant's
// are held to a fingerprint. That comes from a witness under which every row holds in GMP, and of
// which one step of each kind is the model's.
#include <stdlib.h>

#include "base/clock.h"
#include "base/digest.h"
#include "base/memory.h"
#include "base/threads.h"
#include "cases/circuits/circuits.h"
#include "cases/lc/containers.h"
#include "cases/memory_limits.h"
#include "ref/curve.h"
#include "ref/lc/netlist.h"

static const double SECONDS_A_ROW = 1e-4;

typedef struct {
    fingerprint expected;
    uint64_t packed_digest;
    size_t free_bytes; // before any worker had taken its share
    scalar values[];
} netlist_input;

typedef struct {
    const netlist *shape;
    circuit wanted;
    const lc_table *table;
    void *plan;
    double compile_ns;
    builder_options options;
    synthesis_report report;
    // In place of the report, for the witness alone.
    bool witness_only;
    void *room;
    packed_witness witness;
} netlist_state;

static const ref_field *oracle_field(void) {
    return &ref_curve_of(CURVE_BLS12_381)->scalars;
}

static netlist *open_shape(assay_job *job, const case_circuit *source) {
    netlist *shape = source->shape(job, source, filecoin_field());
    assay_allow_seconds(job, SECONDS_A_ROW * (double)shape->size.rows);
    return shape;
}

static void prepare(assay_job *job, const case_circuit *source) {
    const netlist *shape = open_shape(job, source);
    const size_t input_bytes = sizeof(netlist_input) + shape->size.values * sizeof(scalar);
    require_memory(job, input_bytes + packed_witness_bytes(shape), 0);
    netlist_input *input = assay_input_create(job, input_bytes);
    source->values(job, source, shape, input->values, 1);
    const packed_witness witness = packed_witness_compute(
        assay_memory(job, packed_witness_bytes(shape)), shape, input->values, threads_available());
    reason why;
    require(job, ref_netlist_survey(&input->expected, oracle_field(), shape, &witness, &why), &why);
    require(job, ref_netlist_sample(shape, input->values, &witness, assay_seed(job), &why), &why);
    input->free_bytes = memory_free_bytes();
    input->packed_digest = ref_packed_digest(shape, &witness);
}

static size_t worker_bytes(const netlist_state *state) {
    const netlist_size *size = &state->shape->size;
    const size_t packed = packed_witness_bytes(state->shape),
                 outputs = (SIDES * size->rows + size->variables) * sizeof(scalar);
    return state->witness_only     ? packed
           : state->table->compile ? outputs + packed
                                   : outputs + size->variables * sizeof(variable_hint);
}

static void *setup(assay_job *job, const case_circuit *source) {
    netlist_state *state = assay_memory(job, sizeof *state);
    const netlist_input *input = assay_input(job);
    const uint64_t start = clock_wall_ns();
    const netlist *shape = state->shape = open_shape(job, source);
    state->wanted = netlist_circuit(shape, input->values);
    state->table = assay_table(job);
    reason why;
    if (state->table->compile)
        lc_require(job,
                   state->table->compile(&state->plan, &state->wanted, &system_allocator, &why),
                   &why);
    state->compile_ns = (double)(clock_wall_ns() - start);
    state->witness_only = !assay_number_or(job, "rows", 1);
    state->options = lc_options(job, shape->size.variables, shape->size.rows);
    state->options.threads =
        (uint16_t)assay_number_or(job, "threads", (int64_t)threads_available());
    if (assay_workers(job) * worker_bytes(state) > input->free_bytes)
        require_memory(job, 0, worker_bytes(state));
    return state;
}

static void reset(assay_job *job, void *opaque) {
    netlist_state *state = opaque;
    (void)job;
    synthesis_free(&state->report.made, &system_allocator);
    free(state->room);
    state->room = NULL;
}

static uint64_t loop(assay_job *job, void *opaque, uint64_t iterations) {
    netlist_state *state = opaque;
    reason why;
    if (!state->witness_only)
        lc_require(job,
                   state->table->synthesize(state->plan, &state->report, &state->wanted,
                                            &state->options, &why),
                   &why);
    else if ((state->room = malloc(packed_witness_bytes(state->shape))))
        state->witness = packed_witness_compute(state->room, state->shape, state->wanted.witness,
                                                state->options.threads);
    else
        assay_skip(job, "there is no memory for the witness");
    return iterations * state->shape->size.rows;
}

static void check_synthesis(assay_job *job, const synthesis *made, const netlist_size *size,
                            const fingerprint *expected) {
    if (made->rows != size->rows || made->variables != size->variables)
        assay_fail(job, "made %zu rows over %zu variables, and the circuit has %zu over %zu",
                   made->rows, made->variables, size->rows, size->variables);
    const fingerprint found = fingerprint_of_synthesis(made);
    reason why;
    require(job, fingerprint_compare(&found, expected, &why), &why);
}

static void check(assay_job *job, void *opaque) {
    const netlist_state *state = opaque;
    const netlist_input *input = assay_input(job);
    const netlist_size *size = &state->shape->size;
    if (!state->witness_only)
        check_synthesis(job, &state->report.made, size, &input->expected);
    else if (ref_packed_digest(state->shape, &state->witness) != input->packed_digest)
        assay_fail(job, "some variable has the wrong value");
    if (!assay_gating(job))
        return;
    assay_digest(job, digest_bytes(DIGEST_START, &input->expected, sizeof input->expected));
    assay_fact(job, "rows", (double)size->rows);
    if (state->table->compile) {
        assay_fact(job, "compile_ms", state->compile_ns / 1e6);
    } else {
        reset(job, opaque);
        lc_report_memory(job, NULL, &state->wanted, size->rows);
    }
}

#define NETLIST_CASE(circuit_name, about, own_params, own_flags)                                   \
    static void prepare_##circuit_name(assay_job *job) {                                           \
        prepare(job, &circuit_name##_circuit);                                                     \
    }                                                                                              \
    static void *setup_##circuit_name(assay_job *job) {                                            \
        return setup(job, &circuit_name##_circuit);                                                \
    }                                                                                              \
    static const assay_case circuit_name##_case = {                                                \
        .name = "lc/" #circuit_name,                                                               \
        .help = "synthesis of " about,                                                             \
        .unit = "constraint",                                                                      \
        .params = (const assay_option[]){own_params, {0}},                                         \
        .variants = netlist_variants,                                                              \
        .prepare = prepare_##circuit_name,                                                         \
        .setup = setup_##circuit_name,                                                             \
        .reset = reset,                                                                            \
        .loop = loop,                                                                              \
        .check = check,                                                                            \
        .clauses = container_clauses,                                                              \
        .flags = (own_flags),                                                                      \
        .worker_seconds = (own_flags) ? LARGE_WORKER_SECONDS : 0,                                  \
    };                                                                                             \
    ASSAY_REGISTER(circuit_name##_case)

// Every worker builds the netlist and warms up, which takes longer than a timed synthesis.
enum { LARGE = ASSAY_ALL_CORES | ASSAY_ON_REQUEST, LARGE_WORKER_SECONDS = 4 };
NETLIST_CASE(poseidon, "a chain of Poseidon hashes", POSEIDON_PARAMS, 0)
NETLIST_CASE(porep, "one partition of Filecoin's PoRep", FILECOIN_PARAMS, LARGE)
NETLIST_CASE(window_post, "one partition of Filecoin's WindowPoSt", FILECOIN_PARAMS, LARGE)
NETLIST_CASE(winning_post, "Filecoin's WinningPoSt", FILECOIN_PARAMS, LARGE)
NETLIST_CASE(snap, "one partition of Filecoin's SnapDeals update", FILECOIN_PARAMS, LARGE)
