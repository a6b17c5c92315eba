// assay prove KEY.zkey WITNESS.wtns PROOF.json PUBLIC.json
#include <stdlib.h>
#include <string.h>

#include "base/isa.h"
#include "base/json_text.h"
#include "base/threads.h"
#include "cli/commands/prover_outcome.h"
#include "cuda/module.h"
#include "groth16/circom.h"
#include "groth16/json.h"
#include "groth16/prover.h"
#include "groth16/verifier.h"
#include "groth16/zkey.h"
#include "os/binary.h"
#include "os/output_file.h"
#include "stamp/cuda_sources.h"

static const char *device = "auto";

enum { KEY, WITNESS, PROOF, PUBLICS };

typedef struct {
    char *const *paths;
    const char *where; // the processor that is used, for the user
    const stage_tables *stages;
    cursor key_bytes, witness_bytes;
    proving_key key;
    scalar *witness;
    prover *work;
    proof made;
} proving;

static status choose_processor(proving *job, const cpu_curve *curve, reason *why) {
    const cuda_module *module;
    char card[128];
    const char *aside = "";
    if (strcmp(device, "cpu") != 0) {
        status outcome =
            cuda_module_load(&module, beside_executable(CUDA_MODULE_FILE), CUDA_SOURCES, why);
        if (outcome == STATUS_OK)
            outcome = module->start(card, sizeof card, why);
        if (outcome == STATUS_OK) {
            job->stages = &module->curves[curve->id];
            job->where = text_format("the GPU, %s", card);
        }
        if (outcome == STATUS_OK || strcmp(device, "cuda") == 0)
            return outcome;
        aside = text_format("; %s", why->text);
    }
    job->stages = &curve->stages;
    job->where = text_format("the CPU (%zu threads, %s)%s", threads_available(),
                             isa_name(isa_in_use), aside);
    return STATUS_OK;
}

// Everything that can be refused is, before the key is loaded.
static status read_inputs(proving *job, reason *why) {
    key_file opened;
    known_fields known = known_fields_of(cpu_curves);
    if (file_map(&job->key_bytes, job->paths[KEY], why) != STATUS_OK ||
        file_map(&job->witness_bytes, job->paths[WITNESS], why) != STATUS_OK ||
        zkey_open(&opened, job->paths[KEY], job->key_bytes, cpu_curves, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    const key_shape *shape = &opened.shape;
    status outcome = circom_read_wtns(
        &job->witness, job->paths[WITNESS], job->witness_bytes,
        &(witness_owner){job->paths[KEY], shape->curve->id, shape->variables}, &known, why);
    if (outcome == STATUS_OK)
        outcome = choose_processor(job, shape->curve, why);
    if (outcome != STATUS_OK)
        return outcome;
    size_t scratch = job->stages->pin ? 0 : prover_host_bytes(shape->variables, shape->log_n);
    outcome = memory_check(zkey_loaded_bytes(shape, KEY_ROWS) + scratch,
                           text_format("proving with %s", job->paths[KEY]), why);
    return outcome == STATUS_OK ? zkey_load(&job->key, &opened, KEY_ROWS, why) : outcome;
}

static status make_proof(proving *job, reason *why) {
    const verifying_key *verifier = &job->key.verifier;
    bool on_device = job->stages->pin;
    blinding hiding;
    proof_sums sums;
    status outcome = prover_open(&job->work, &job->key, job->stages,
                                 &(prover_options){.streams = on_device}, why);
    if (outcome == STATUS_NO_MEMORY && on_device)
        return FAIL(why, outcome, "%s",
                    text_format("%s; --device cpu needs none there", why->text));
    if (outcome == STATUS_OK)
        outcome = blinding_draw(&hiding, &verifier->curve->scalars, why);
    if (outcome == STATUS_OK)
        outcome = prover_sum_witness(job->work, &sums, job->witness, &(readings){0}, why);
    if (outcome != STATUS_OK)
        return outcome;
    job->made = proof_assemble(&job->key, &sums, &hiding);

    // A key does not hold the matrix C, so this is the only test of the witness.
    outcome = proof_verify(verifier, &job->made, job->witness + 1, verifier->inputs - 1, why);
    if (outcome != STATUS_INVALID)
        return outcome;
    if (proving_key_check(&job->key, job->paths[KEY], why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    return FAIL(
        why, STATUS_INVALID,
        "%s does not satisfy the circuit of %s: its proof does not verify, and was not written",
        job->paths[WITNESS], job->paths[KEY]);
}

// NULL unless it is JSON of a size that a proof or its signals could have.
static json_t *load_json(const char *path) {
    enum { BYTES_MAX = 64 << 20 };
    cursor file = {0};
    json_t *held = NULL;
    reason ignored;
    if (file_map(&file, path, &ignored) == STATUS_OK && file.left <= BYTES_MAX)
        json_text_parse(&held, path, "JSON", (const char *)file.at, file.left, &ignored);
    file_unmap(file);
    return held;
}

static bool holds_proof(const char *path) {
    json_t *held = load_json(path);
    bool is_proof = json_object_get(held, "pi_a") && json_object_get(held, "pi_c");
    json_decref(held);
    return is_proof;
}

static bool holds_publics(const char *path) {
    json_t *held = load_json(path);
    bool is_list = json_is_array(held);
    for (size_t i = 0; i < json_array_size(held); i++) {
        const char *digits = json_string_value(json_array_get(held, i));
        is_list &= digits && *digits && !digits[strspn(digits, "0123456789")];
    }
    json_decref(held);
    return is_list;
}

static const output_kind proof_kind = {"a proof", holds_proof},
                         publics_kind = {"public signals", holds_publics};

static status check_outputs(const text_list *operands, reason *why) {
    const output_file files[] = {{operands->items[PROOF], &proof_kind},
                                 {operands->items[PUBLICS], &publics_kind}};
    return outputs_check(files, COUNT_OF(files), &(text_list){operands->items, PROOF}, why);
}

static status write_proof(const proving *job, reason *why) {
    const verifying_key *verifier = &job->key.verifier;
    char *proof_text = json_write_proof(&job->made, verifier->curve);
    char *publics_text = json_write_publics(job->witness + 1, verifier->inputs - 1);
    const output_file files[] = {output_text(job->paths[PROOF], &proof_kind, proof_text),
                                 output_text(job->paths[PUBLICS], &publics_kind, publics_text)};
    status outcome = outputs_write(files, COUNT_OF(files), why);
    free(publics_text);
    free(proof_text);
    return outcome;
}

static int run(const text_list *operands) {
    proving job = {.paths = operands->items};
    uint64_t start = clock_wall_ns();
    reason why;
    status outcome = option_validate(&(assay_option){.name = "--device", .words = "auto|cpu|cuda"},
                                     device, &why);
    if (outcome == STATUS_OK)
        outcome = check_outputs(operands, &why);
    if (outcome == STATUS_OK)
        outcome = read_inputs(&job, &why);
    if (outcome == STATUS_OK)
        outcome = make_proof(&job, &why);
    if (outcome == STATUS_OK)
        outcome = write_proof(&job, &why);
    if (outcome == STATUS_OK)
        warn_if_unsafe(&job.key.verifier, job.paths[KEY]);
    if (outcome == STATUS_OK)
        complain(text_format("proved and verified in %.2f s on %s",
                             (double)(clock_wall_ns() - start) / 1e9, job.where));
    prover_close(job.work);
    zkey_free(&job.key);
    free(job.witness);
    file_unmap(job.witness_bytes);
    file_unmap(job.key_bytes);
    return prover_exit_status(outcome, &why);
}

const command prove_command = {
    .name = "prove",
    .usage = "KEY.zkey WITNESS.wtns PROOF.json PUBLIC.json",
    .help = "make a Groth16 proof",
    .example = "assay prove circuit.zkey witness.wtns proof.json public.json",
    .run = run,
    .operands_min = 4,
    .operands_max = 4,
    .flags = NEEDS_FRESH,
    .options = (const option[]){{"--device", "NAME",
                                 "cpu, cuda, or auto for the GPU if there is one (auto)",
                                 OPTION_TEXT, &device},
                                STALE_OPTION,
                                {0}},
};
