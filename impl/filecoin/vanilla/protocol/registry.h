// The network's registered proofs. They differ in how challenges and parents are drawn, never in
// the circuit.
#pragma once

#include "base/status.h"
#include "filecoin/shape.h"

typedef enum {
    DRAWN_FROM_SEED,       // interactive PoRep
    DRAWN_SYNTHETICALLY,   // the seed picks from a list that comm_r gives
    DRAWN_FROM_COMMITMENT, // non-interactive PoRep, and SnapDeals
    DRAWN_BY_POSITION,     // a PoSt that numbers its challenges across all sectors
    DRAWN_BY_SECTOR,       // one that numbers them within each
} challenge_rule;

enum { PROOF_NAME_SIZE = 64 };

typedef struct {
    char name[PROOF_NAME_SIZE];
    unsigned number; // the chain's, which calls WindowPoSt's V1_2 V1_1
    filecoin_shape shape;
    challenge_rule rule;
    size_t partitions; // 0 for a WindowPoSt, which has as many as its sectors need
    // PoRep
    scalar porep_id;
    bool first_graph; // V1's, which differs in the order of base parents and above 16 GiB
} registered_proof;

// NULL names the network's current one. A `size` of SECTOR_SIZES takes the one in the name.
status registered_proof_find(registered_proof *found, proof_kind kind, sector_size size,
                             const char *name, reason *why);
// False if that kind has none.
bool registered_proof_numbered(registered_proof *found, proof_kind kind, uint64_t number);
