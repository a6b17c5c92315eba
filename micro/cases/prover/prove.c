#include <stdlib.h>

#include "cases/prover/proof_job.h"
#include "groth16/circom/circom.h"
#include "groth16/verifier.h"
#include "ref/groth16.h"

typedef struct {
    proving_key key;
    prover *work;
    scalar *witness;
    blinding hiding;
    double open_ns;
    proof made;
} prove_state;

static status prove(prove_state *state, readings *phases, reason *why) {
    proof_sums sums;
    status outcome = prover_sum_witness(state->work, &sums, state->witness, phases, why);
    if (outcome != STATUS_OK)
        return outcome;
    uint64_t mark = clock_wall_ns();
    state->made = proof_assemble(&state->key, &sums, &state->hiding);
    readings_lap(phases, "assemble", &mark);
    return STATUS_OK;
}

// With no trapdoor, the CPU's proof is held to the verifier's equation in GMP, and every variant's
// must equal it.
static void prepare_users(assay_job *job, const char *key_path, const char *witness_path) {
    prove_state state = {0};
    known_fields known = known_fields_of(cpu_curves);
    cursor key_bytes, witness_bytes;
    reason why;
    require(job, file_map(&key_bytes, key_path, &why), &why);
    require(job, file_map(&witness_bytes, witness_path, &why), &why);
    proof_job_allow(job, key_bytes.left, 1);
    require(job, zkey_read(&state.key, key_path, key_bytes, cpu_curves, KEY_ROWS, &why), &why);
    const cpu_curve *curve = state.key.verifier.curve;
    if (job_curve(job) != CURVE_COUNT && job_curve(job) != curve->id)
        assay_refuse(job, "%s is on %s, not %s", key_path, curve->name, assay_text(job, "curve"));
    size_t variables = state.key.variables;
    require(job,
            circom_read_wtns(&state.witness, witness_path, witness_bytes,
                             &(witness_owner){key_path, curve->id, variables}, &known, &why),
            &why);
    state.hiding = proof_job_blinding(job, curve->id, 0);
    require(job, prover_open(&state.work, &state.key, &curve->stages, &(prover_options){0}, &why),
            &why);
    require(job, prove(&state, &(readings){0}, &why), &why);
    if (!ref_proof_holds(&state.key.verifier, &state.made, state.witness + 1)) {
        require(job, proving_key_check(&state.key, key_path, &why), &why);
        assay_fail(job, "%s does not satisfy the circuit of %s: its proof does not verify",
                   witness_path, key_path);
    }
    proof_input *input = assay_input_create(job, sizeof *input + variables * sizeof(scalar));
    *input = (proof_input){curve->id, .variables = variables, .expected = {state.made}};
    memcpy(input->witness, state.witness, variables * sizeof(scalar));
}

static void prepare(assay_job *job) {
    const char *key = assay_text(job, "key"), *witness = assay_text(job, "witness");
    if (!*key != !*witness)
        assay_refuse(
            job, "a key and a witness go together: --set key=FILE.zkey --set witness=FILE.wtns");
    if (*key && job_circuit(job) != &sha256_circuit)
        assay_refuse(job, "a key brings its own circuit: give either key or circuit");
    if (*key)
        prepare_users(job, key, witness);
    else
        proof_job_prepare(job, 1);
}

static bool has_users_key(assay_job *job) {
    return *assay_text(job, "key");
}

static const void *planned(assay_job *job, const stage_tables *stages) {
    prover_options options = proof_job_options(job, proof_job_curve(job));
    if (has_users_key(job))
        return stages;
    netlist *shape = proof_job_shape(job);
    proof_job_plan(job, shape, &stages[proof_job_curve(job)], &options, true,
                   netlist_size_of(shape)->variables * sizeof(scalar));
    netlist_close(shape);
    return stages;
}

static const void *open_cpu(assay_job *job) {
    return planned(job, open_cpu_stages(job));
}

static const void *open_cuda(assay_job *job) {
    return planned(job, open_cuda_stages(job));
}

static const void *open_library(assay_job *job) {
    return planned(job, open_library_proof(job));
}

static void load_users_key(assay_job *job, proving_key *key) {
    const proof_input *input = assay_input(job);
    const char *path = assay_text(job, "key");
    cursor file;
    reason why;
    require(job, file_map(&file, path, &why), &why);
    proof_job_allow(job, file.left, 1);
    require(job, zkey_read(key, path, file, cpu_curves, KEY_ROWS, &why), &why);
    file_unmap(file);
    if (key->variables != input->variables || key->verifier.curve->id != input->curve)
        assay_refuse(job, "%s changed during the run", path);
}

// The witness is ordinary private memory, as a witness generator's is.
static void *setup(assay_job *job) {
    const proof_input *input = assay_input(job);
    prove_state *state = assay_memory(job, sizeof *state);
    size_t bytes = input->variables * sizeof(scalar);
    state->witness = memcpy(assay_memory(job, bytes), input->witness, bytes);
    state->hiding = proof_job_blinding(job, input->curve, 0);
    proof_job_allow(job, input->key_bytes, 1);
    if (has_users_key(job))
        load_users_key(job, &state->key);
    else
        state->key = proof_job_key(job);
    prover_options options = proof_job_options(job, input->curve);
    reason why;
    uint64_t start = clock_wall_ns();
    require(
        job,
        prover_open(&state->work, &state->key, job_stages_of(job, input->curve), &options, &why),
        &why);
    state->open_ns = (double)(clock_wall_ns() - start);
    return state;
}

static void reset(assay_job *job, void *opaque) {
    (void)job;
    memset(&((prove_state *)opaque)->made, 0xa5, sizeof(proof));
}

static uint64_t loop(assay_job *job, void *state, uint64_t iterations) {
    readings phases = {0};
    reason why;
    require(job, prove(state, &phases, &why), &why);
    forward_readings(job, assay_phase, &phases);
    return iterations;
}

static void check(assay_job *job, void *opaque) {
    const prove_state *state = opaque;
    proof_job_check(job, &state->made, 1);
    readings facts = {0};
    readings_add(&facts, "domain_log", state->key.log_n);
    readings_add(&facts, "wires", (double)state->key.variables);
    readings_add(&facts, "open_ms", state->open_ns / 1e6);
    prover_describe(state->work, &facts);
    forward_readings(job, assay_fact, &facts);
}

// Mapping a large input takes seconds, so only a user's is asked for its curve.
static void check_circuits(assay_job *job) {
    proof_job_check_circuits(job, has_users_key(job)
                                      ? ((const proof_input *)assay_input(job))->curve
                                      : proof_job_curve(job));
}

static const assay_option cuda_switches[] = {WINDOW_PER_MSM_SWITCH, CUDA_PROVER_SWITCHES, {0}};
static const assay_option library_switches[] = {LIBRARY_PROOF_SWITCHES, CUDA_PROVER_SWITCHES, {0}};

static const assay_case prove_case = {
    .name = "prover/prove",
    .help = "a Groth16 proof with the key loaded, from a witness on the host",
    .unit = "operation",
    .params =
        (const assay_option[]){
            {.name = "curve",
             .fallback = "auto",
             .help = "auto is the key's, or else bls12_381",
             .words = CURVE_WORDS "|auto"},
            CIRCUIT_PARAMS,
            {.name = "key",
             .fallback = "",
             .help = "a .zkey, in place of the circuit",
             .kind = ASSAY_FILE},
            {.name = "witness", .fallback = "", .help = "the .wtns for it", .kind = ASSAY_FILE},
            {0}},
    .variants =
        (const assay_variant[]){
            CPU_VARIANT_OF(open_cpu, "on all cores", WINDOW_PER_MSM_SWITCH, ISA_SWITCH),
            CUDA_VARIANT_OF(open_cuda, "with the key on the device", cuda_switches),
            LIBRARY_PROOF_VARIANTS(open_library, library_switches),
            {0}},
    .prepare = prepare,
    .setup = setup,
    .reset = reset,
    .loop = loop,
    .check = check,
    .clauses = (const assay_clause[]){{.name = "circuits", .check = check_circuits}, {0}},
    .flags = ASSAY_ALL_CORES,
};
ASSAY_REGISTER(prove_case)
