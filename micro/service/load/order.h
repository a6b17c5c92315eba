// What a client asks a daemon to prove, and what it gets back. This needs neither gRPC nor
// protobuf.
#pragma once

#include "filecoin/prover/verifier.h"

typedef struct {
    vanilla *input; // what one request proves
    vanilla_context context;
    proof_kind kind;
    uint64_t sector_bytes, registered_proof, sector_number;
    uint8_t commitments[SNAP_COMMITMENTS][NODE_BYTES];
    vanilla_part *parts; // a PoRep's one is its c1.json
    size_t part_count, proof_bytes;
} proof_order;

enum { ONLY_PARTITION = -1 };

// Takes the input. A request holds one partition of a WindowPoSt. Close it, whatever this gives.
status order_open(proof_order *order, vanilla *input, const vanilla_context *context,
                  int64_t partition, reason *why);
void order_close(proof_order *order);

typedef enum { STAGE_QUEUE, STAGE_KEY, STAGE_SYNTHESIS, STAGE_CARD, STAGES } job_stage;
extern const char *const stage_names[STAGES];

// One completed job, in nanoseconds.
typedef struct {
    double sent, ended;               // since its batch began, by the client's clock
    double stages[STAGES], at_daemon; // as the daemon says, to a millisecond
} job_record;

typedef struct {
    size_t count;
    job_record *records;
    uint8_t *proofs; // the order's proof_bytes for each
    double wall_ns;
    char last_id[320];
} job_batch;

// Close it, whatever this gives.
status batch_open(job_batch *batch, const proof_order *order, size_t count, reason *why);
void batch_close(job_batch *batch);
// Gives STATUS_INVALID unless every proof is valid and new. Honest proofs are blinded afresh, so
// two that are equal show a daemon that did the work once.
status batch_verify(const job_batch *batch, const proof_order *order,
                    const filecoin_verifier *verifier, reason *why);
