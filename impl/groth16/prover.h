// A proof's five sums on one processor, and the proof that they make. Nothing is constant-time.
#pragma once

#include "circuit/netlist/netlist.h"
#include "groth16/key.h"

typedef struct prover prover;

// Someone else's kernels, to stand in for the stages' own. They get the stages' resident memory,
// allocate their own beside the plan, and are called one at a time. Any may be NULL. If they do not
// support G2, or support only the MSMs, the stages do the rest.
typedef struct {
    const msm_table *sums[QUERIES];
    const ntt_table *ntt; // a key of QUOTIENT_COEFFICIENTS does not use it
} guest_kernels;

// Those of `theirs` that are not ours.
guest_kernels guest_kernels_of(const stage_tables *theirs, const stage_tables *ours);

// None of these changes the sums. Zeroed, they are the quickest for one proof on the CPU.
typedef struct {
    unsigned skipped;  // a bit for each query_id that is left to another prover
    bool tables;       // GPU: keep multiples of H's points if they fit, which repays many proofs
    bool streams;      // GPU: run the sums side by side, if there is room
    bool one_window;   // for every sum, from their mean size
    size_t threads;    // CPU: for each sum, or 0 for all cores
    size_t card_bytes; // GPU: use no more memory than this, or 0 for all that is free
    // If set, witnesses come packed, and by no other way. The key has no rows, and on the CPU H is
    // skipped. It must outlive the prover.
    const netlist *circuit;
    guest_kernels guests;
} prover_options;

static inline bool prover_has(const prover_options *options, query_id query) {
    return !(options->skipped >> query & 1);
}

// All but its wires, tables and room.
msm_options prover_sum_options(const key_size *size, const prover_options *options, query_id query);

typedef struct {
    any_point of[QUERIES];
} proof_sums;

// Roughly the most that a prover on the CPU allocates.
size_t prover_host_bytes(size_t variables, unsigned log_n);
// The same with its sums counted exactly, for a key that may be encoded and a synthesis's witness.
size_t prover_synthesis_bytes(const key_size *size, const prover_options *options);

// The key must outlive the prover. All scratch space is allocated here, on a GPU as card_plan.h
// says.
status prover_open(prover **opened, const proving_key *key, const stage_tables *stages,
                   const prover_options *options, reason *why);
// NULL is ignored.
void prover_close(prover *work);

// These write the sums that are not skipped, and add nanoseconds to `phases`. The first takes a
// plain witness and needs the key's rows. The second takes a, b and c from the synthesis. With the
// third a GPU gets only the packed witness, and evaluates the circuit's rows itself.
status prover_sum_witness(prover *work, proof_sums *sums, const scalar *witness, readings *phases,
                          reason *why);
status prover_sum_synthesis(prover *work, proof_sums *sums, const synthesis *made, readings *phases,
                            reason *why);
status prover_sum_packed(prover *work, proof_sums *sums, const packed_witness *witness,
                         readings *phases, reason *why);

// What the sum for H chose and holds, what a guest left to us, and on a GPU the plan for its
// memory.
void prover_describe(const prover *work, readings *facts);

proof proof_assemble(const proving_key *key, const proof_sums *sums, const blinding *hiding);

// From the system's random source.
status blinding_draw(blinding *hiding, const scalar_field *field, reason *why);
// For benchmarks: it hides nothing.
blinding blinding_of(const scalar_field *field, uint64_t seed);
