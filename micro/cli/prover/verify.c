// assay verify VERIFICATION_KEY.json PUBLIC.json PROOF.json
#include <stdlib.h>

#include "cli/prover/outcome.h"
#include "curves/curves.h"
#include "groth16/json.h"
#include "groth16/verifier.h"

enum { KEY, PUBLICS, PROOF, FILES };

static status verify(verifying_key *key, scalar **publics, char *const *paths, const cursor *files,
                     reason *why) {
    if (json_read_key(key, paths[KEY], files[KEY], cpu_curves, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    // A file that cannot be read comes before a number that is out of range in the other.
    proof given;
    size_t count;
    reason of_proof;
    status outcome =
        json_read_publics(publics, &count, paths[PUBLICS], files[PUBLICS], key->curve, why);
    status proof_outcome =
        json_read_proof(&given, paths[PROOF], files[PROOF], key->curve, &of_proof);
    if (proof_outcome != STATUS_OK && outcome != STATUS_BAD_INPUT)
        return FAIL(why, proof_outcome, "%s", of_proof.text);
    if (outcome == STATUS_OK)
        outcome = verifying_key_check(key, paths[KEY], why);
    return outcome == STATUS_OK ? proof_verify(key, &given, *publics, count, why) : outcome;
}

int command_verify(const arguments *given) {
    char *const *paths = given->operands.items;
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
    return exit_status_of(outcome, &why);
}
