// assay prove KEY.zkey WITNESS.wtns PROOF.json PUBLIC.json
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/json_text.h"
#include "cli/commands/prover_outcome.h"
#include "groth16/circom/json.h"
#include "os/output_file.h"
#include "prover/loaded_key.h"

static const char *device_name = "auto";

enum { KEY, WITNESS, PROOF, PUBLICS };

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

static status write_proof(char *const *paths, const verifying_key *verifier, const proof *made,
                          const scalar *witness, reason *why) {
    char *proof_text = json_write_proof(made, verifier->curve);
    char *publics_text = json_write_publics(witness + 1, verifier->inputs - 1);
    const output_file files[] = {output_text(paths[PROOF], &proof_kind, proof_text),
                                 output_text(paths[PUBLICS], &publics_kind, publics_text)};
    status outcome = outputs_write(files, COUNT_OF(files), why);
    free(publics_text);
    free(proof_text);
    return outcome;
}

// Everything that can be refused is, before the key is loaded.
static int run(const text_list *operands) {
    char *const *paths = operands->items;
    uint64_t start = clock_wall_ns();
    device_choice choice;
    proving_device device;
    loaded_key *key = NULL;
    scalar *witness = NULL;
    proof made;
    reason why;
    status outcome = device_choice_parse(&choice, device_name, &why);
    if (outcome == STATUS_OK)
        outcome = check_outputs(operands, &why);
    if (outcome == STATUS_OK)
        outcome = loaded_key_open(&key, paths[KEY], &why);
    if (outcome == STATUS_OK)
        outcome = loaded_key_read_witness(key, &witness, paths[WITNESS], &why);
    if (outcome == STATUS_OK)
        outcome = proving_device_open(&device, choice, beside_executable(CUDA_MODULE_FILE), &why);
    if (outcome == STATUS_OK)
        outcome = loaded_key_load(key, &device, &why);
    if (outcome == STATUS_OK)
        outcome = loaded_key_prove(key, &made, witness, paths[WITNESS], &why);
    if (outcome == STATUS_OK)
        outcome = write_proof(paths, loaded_key_verifier(key), &made, witness, &why);
    if (outcome == STATUS_OK) {
        warn_if_unsafe(loaded_key_verifier(key), paths[KEY]);
        complain(text_format("proved and verified in %.2f s on %s",
                             (double)(clock_wall_ns() - start) / 1e9, device.description.text));
    }
    loaded_key_close(key);
    free(witness);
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
    .options = (const option[]){DEVICE_OPTION(&device_name), STALE_OPTION, {0}},
};
