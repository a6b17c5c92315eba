// assay unsafe-setup CIRCUIT.r1cs KEY.zkey VERIFICATION_KEY.json
#include <stdlib.h>

#include "cli/commands/prover_outcome.h"
#include "curves/curves.h"
#include "groth16/circom/circom.h"
#include "groth16/circom/json.h"
#include "groth16/keygen/setup.h"
#include "os/output_file.h"

enum { CIRCUIT, KEY, VERIFICATION_KEY };

// A ceremony's key cannot be made again, and snarkjs's setup has its .ptau in this place.
static bool holds_unsafe_key(const char *path) {
    cursor file = {0};
    proving_key key = {0};
    reason ignored;
    bool unsafe = file_map(&file, path, &ignored) == STATUS_OK &&
                  zkey_read(&key, path, file, cpu_curves, KEY_VERIFIER, &ignored) == STATUS_OK &&
                  key.verifier.unsafe;
    zkey_free(&key);
    file_unmap(file);
    return unsafe;
}

static bool holds_unsafe_verifier(const char *path) {
    cursor file = {0};
    verifying_key key = {0};
    reason ignored;
    bool unsafe = file_map(&file, path, &ignored) == STATUS_OK &&
                  json_read_key(&key, path, file, cpu_curves, &ignored) == STATUS_OK && key.unsafe;
    free((void *)key.bases);
    file_unmap(file);
    return unsafe;
}

static const output_kind key_kind = {"a proving key from unsafe-setup", holds_unsafe_key},
                         verifier_kind = {"a verification key from unsafe-setup",
                                          holds_unsafe_verifier};

static status make_key(cursor *key_bytes, const char *path, uint64_t seed, reason *why) {
    known_fields known = known_fields_of(cpu_curves);
    circom_circuit read;
    cursor file;
    if (file_map(&file, path, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    status outcome = circom_read_r1cs(&read, path, file, &known, why);
    file_unmap(file);
    if (outcome != STATUS_OK)
        return outcome;
    trapdoor secret = trapdoor_of(read.loaded.field, seed);
    outcome = setup_file(key_bytes, cpu_curves[read.field], path, &read.loaded, &secret, why);
    circom_free(&read);
    return outcome;
}

static status write_keys(cursor key_bytes, char *const *paths, reason *why) {
    proving_key key;
    status outcome = zkey_read(&key, paths[KEY], key_bytes, cpu_curves, KEY_VERIFIER, why);
    if (outcome != STATUS_OK)
        return outcome;
    char *text = json_write_key(&key.verifier);
    const output_file files[] = {{paths[KEY], &key_kind, key_bytes.at, key_bytes.left},
                                 output_text(paths[VERIFICATION_KEY], &verifier_kind, text)};
    outcome = outputs_write(files, COUNT_OF(files), why);
    if (outcome == STATUS_OK)
        warn_if_unsafe(&key.verifier, paths[KEY]);
    free(text);
    zkey_free(&key);
    return outcome;
}

static int run(const text_list *operands) {
    cursor key_bytes = {0};
    reason why;
    char **paths = operands->items;
    const output_file files[] = {{paths[KEY], &key_kind},
                                 {paths[VERIFICATION_KEY], &verifier_kind}};
    status outcome = outputs_check(files, COUNT_OF(files), &(text_list){paths, KEY}, &why);
    if (outcome == STATUS_OK)
        outcome = make_key(&key_bytes, operands->items[CIRCUIT], given.asked.options.seed, &why);
    if (outcome == STATUS_OK)
        outcome = write_keys(key_bytes, operands->items, &why);
    free((void *)key_bytes.at);
    return prover_exit_status(outcome, &why);
}

const command unsafe_setup_command = {
    .name = "unsafe-setup",
    .usage = "CIRCUIT.r1cs KEY.zkey VERIFICATION_KEY.json",
    .help = "keys for benchmarks only: anyone can forge their proofs",
    .example = "assay unsafe-setup circuit.r1cs unsafe.zkey unsafe_key.json",
    .run = run,
    .operands_min = 3,
    .operands_max = 3,
    .flags = NEEDS_FRESH,
    .options = (const option[]){SEED_OPTION, STALE_OPTION, {0}},
};
