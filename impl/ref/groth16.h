// Judges whole proofs.
#pragma once

#include "groth16/keygen/setup.h"
#include "groth16/prover.h"
#include "ref/curve.h"

// The one proof that this synthesis and blinding have under a key of this trapdoor. A and B come
// from the rows' values at tau, and C from the verifier's equation, so no sum over the key is
// needed.
proof ref_proof_expect(const proving_key *key, const trapdoor *secret, const synthesis *made,
                       const blinding *hiding);

// The same from a plain witness and the key's own rows, on all cores. `room` has a scalar for each
// row. A proof equal to it verifies, so a wrong witness or wrong rows can only fail a prover.
proof ref_proof_expect_of_witness(const proving_key *key, const trapdoor *secret,
                                  const scalar *witness, const blinding *hiding, scalar *room);

// The verifier's equation, for any key. `publics` are plain.
bool ref_proof_holds(const verifying_key *key, const proof *given, const scalar *publics);

// Names the first point that differs.
status ref_proof_compare(const proof *made, const proof *expected, reason *why);

// Makes a key for a circuit of rows that hold, and proves it from its witness and from its
// synthesis.
status ref_prover_check_circuit(const cpu_curve *curve, const stage_tables *stages,
                                const prover_options *options, const circuit *system, uint64_t seed,
                                reason *why);

// The same with a key image, whose points the stages' device makes if they have one. That device
// gets `room` parts in 256 of the memory between the least that will do and all that it could use.
status ref_prover_check_image(const cpu_curve *curve, const stage_tables *stages,
                              const prover_options *options, const circuit *system, uint8_t room,
                              uint64_t seed, reason *why);

// A .params file for a circuit of rows. The caller frees it, whatever this gives.
status ref_bellman_file(cursor *file, const cpu_curve *curve, const circuit *system,
                        const trapdoor *secret, const device_table *device, reason *why);

// As ref_prover_check_image, with a key in bellman's file, from the synthesis alone.
status ref_prover_check_bellman(const cpu_curve *curve, const stage_tables *stages,
                                const prover_options *options, const circuit *system, uint8_t room,
                                uint64_t seed, reason *why);

// The same from the packed witness of a random netlist, which only a device can prove.
status ref_prover_check_netlist(const cpu_curve *curve, const stage_tables *stages,
                                const prover_options *options, size_t steps, uint8_t room,
                                uint64_t seed, reason *why);

// All of them, for small circuits that are full of special cases.
status ref_prover_check_edges(const cpu_curve *curve, const stage_tables *stages,
                              const prover_options *options, uint64_t seed, reason *why);
