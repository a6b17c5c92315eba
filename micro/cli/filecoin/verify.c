// assay filecoin verify KIND INPUT PROOF --params DIR
#include "cli/filecoin/keys.h"
#include "filecoin/prover/verifier.h"
#include "groth16/circom/sections.h"
#include "os/activity.h"

static const char *folder;

enum { KIND, INPUT, PROOF };

// Other bytes of a wrong length are an invalid proof, not an unusable file.
static status map_proofs(cursor *file, const char *path, reason *why) {
    if (file_map(file, path, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if (file->left % BELLMAN_PROOF_BYTES == 0)
        return STATUS_OK;
    const char *what = file->at[0] == '{' || file->at[0] == '[' ? "JSON" : file_recognise(*file);
    return what ? FAIL(why, STATUS_BAD_INPUT, "%s should be a Filecoin proof, but it is %s", path,
                       what)
                : STATUS_OK;
}

static int run(const text_list *operands) {
    if (!folder)
        return complain("give the folder of keys: --params DIR");
    vanilla *input = NULL;
    filecoin_verifier *verifier = NULL;
    cursor proofs;
    reason why;
    status outcome = map_proofs(&proofs, operands->items[PROOF], &why);
    if (outcome == STATUS_OK)
        outcome = filecoin_read_input(&input, operands->items[KIND], operands->items[INPUT], &why);
    if (outcome == STATUS_OK) {
        activity_begin(text_format("checking %s", key_title(vanilla_shape(input))));
        outcome = filecoin_verifier_open(&verifier, vanilla_shape(input), folder, &why);
    }
    if (outcome == STATUS_OK) {
        activity_begin(text_format("verifying %s", operands->items[PROOF]));
        outcome = filecoin_verify(verifier, input, proofs.at, proofs.left, &why);
    }
    activity_end();
    if (outcome == STATUS_INVALID)
        reason_set(&why, "%s", text_format("the proof is invalid: %s", why.text));
    if (outcome == STATUS_OK) {
        warn_if_unsafe(filecoin_verifier_key(verifier), key_title(vanilla_shape(input)));
        puts("The proof is valid");
    }
    filecoin_verifier_close(verifier);
    vanilla_close(input);
    file_unmap(proofs);
    return prover_exit_status(outcome, &why);
}

const command filecoin_verify_command = {
    .name = "filecoin verify",
    .usage = "KIND INPUT PROOF --params DIR",
    .help = "check the proof of an input",
    .example = "assay filecoin verify porep c1.json proof.bin --params keys",
    .run = run,
    .operands_min = 3,
    .operands_max = 3,
    .flags = NEEDS_FRESH,
    .options = (const option[]){PARAMS_OPTION("the folder that holds the .vk", &folder),
                                CONTEXT_OPTIONS,
                                STALE_OPTION,
                                {0}},
    .list_operands = filecoin_kinds,
};
