// Synthesis and proving for many circuits of one shape, a batch at a time.
#pragma once

#include "circuit/circuit.h"
#include "groth16/pool.h"

enum { PIPELINE_BATCH_MAX = 64 };

// None of these changes a proof.
typedef struct {
    const lc_table *container;
    size_t batch;     // circuits that are synthesised side by side, and then proved
    bool presize;     // make room for the witness, a, b and c at once
    bool parallel_g2; // a batch's sums in G2 run side by side on the CPU, beside the rest
    bool pin;         // page-lock a, b and c for each proof; needs a device
    bool overlap;     // synthesise the next batch, and no more, while proving this one
    // With `proving.circuit` set there is no container: only packed witnesses are made, and pinned.
    prover_options proving;
    card_list cards; // which share each batch
} pipeline_options;

typedef struct pipeline pipeline;

// In nanoseconds.
typedef struct {
    double wall;
    double latency; // the mean, from the start of a proof's synthesis to its assembly
    double idle;    // while the prover's processor had no proof to sum; the mean of the cards
} pipeline_times;

// `shape` has `rows` rows, and is compiled here if the container does that.
status pipeline_open(pipeline **opened, const proving_key *key, const stage_tables *stages,
                     const circuit *shape, size_t rows, const pipeline_options *options,
                     reason *why);
void pipeline_close(pipeline *work);

// Proves each circuit with its own blinding. Adds nanoseconds to `phases`, which overlap wherever
// the work does.
status pipeline_run(pipeline *work, proof *proofs, const circuit *circuits, const blinding *hiding,
                    size_t count, pipeline_times *times, readings *phases, reason *why);

// As prover_describe, for the first card.
void pipeline_describe(pipeline *work, readings *facts);
