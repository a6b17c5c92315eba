// assay verify VERIFICATION_KEY.json PUBLIC.json PROOF.json
#include <stdlib.h>

#include "cli/commands/prover_outcome.h"
#include "curves/curves.h"
#include "groth16/circom/json.h"
#include "groth16/verifier.h"

enum { KEY, PUBLICS, PROOF, FILES };

static status verify(verifying_key *key, scalar **publics, char *const *paths, const cursor *files,
                     reason *why) {
    if (json_read_key(key, paths[KEY], files[KEY], cpu_curves, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    // A file that cannot be read comes before a number that is out of range in the other.
    proof claimed;
    size_t count;
    reason of_proof;
    status outcome =
        json_read_publics(publics, &count, paths[PUBLICS], files[PUBLICS], key->curve, why);
    status proof_outcome =
        json_read_proof(&claimed, paths[PROOF], files[PROOF], key->curve, &of_proof);
    if (proof_outcome != STATUS_OK && outcome != STATUS_BAD_INPUT)
        return FAIL(why, proof_outcome, "%s", of_proof.text);
    if (outcome == STATUS_OK)
        outcome = verifying_key_check(key, paths[KEY], why);
    return outcome == STATUS_OK ? proof_verify(key, &claimed, *publics, count, why) : outcome;
}

static int run(const text_list *operands) {
    char *const *paths = operands->items;
    cursor files[FILES] = {0};
    verifying_key key = {0};
    scalar *publics = NULL;
    reason why;
    status outcome = STATUS_OK;
    for (size_t i = 0; i < FILES && outcome == STATUS_OK; i++)
        outcome = file_map(&files[i], paths[i], &why);
    if (outcome == STATUS_OK)
        outcome = verify(&key, &publics, paths, files, &why);
    if (outcome == STATUS_INVALID)
        reason_set(&why, "%s", text_format("the proof is invalid: %s", why.text));
    if (outcome == STATUS_OK) {
        warn_if_unsafe(&key, paths[KEY]);
        puts("The proof is valid");
    }
    free(publics);
    free((void *)key.bases);
    for (size_t i = 0; i < FILES; i++)
        file_unmap(files[i]);
    return prover_exit_status(outcome, &why);
}

const command verify_command = {
    .name = "verify",
    .usage = "VERIFICATION_KEY.json PUBLIC.json PROOF.json",
    .help = "check a Groth16 proof",
    .example = "assay verify verification_key.json public.json proof.json",
    .run = run,
    .operands_min = 3,
    .operands_max = 3,
    .flags = NEEDS_FRESH,
    .options = (const option[]){STALE_OPTION, {0}},
};
