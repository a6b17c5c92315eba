#include "cli/filecoin/proof_file.h"

#include "curves/curves.h"
#include "groth16/bellman/proof.h"
#include "groth16/circom/sections.h"

static bool holds_proofs(const char *path) {
    cursor file;
    proof first;
    reason ignored;
    const bool holds = file_map(&file, path, &ignored) == STATUS_OK && file.left > 0 &&
                       file.left % BELLMAN_PROOF_BYTES == 0 &&
                       bellman_read_proof(&first, file.at, &bls12_381_cpu, &ignored) == STATUS_OK;
    file_unmap(file);
    return holds;
}

const output_kind proofs_kind = {"a Filecoin proof", holds_proofs};
