// Upstream's structures, for reading and for writing. The vanilla proof gives their sizes.
#pragma once

#include "filecoin/vanilla/contents.h"
#include "filecoin/vanilla/formats/codec.h"

// filecoin-proofs-api's SealCommitPhase1Output.
void code_porep(codec *io, vanilla *proof);
// A FallbackPoStSectorProof, or SnapDeals' PartitionProof.
void code_part(codec *io, vanilla *proof, size_t part);

// What a bincode proof's first bytes say that it is, or PROOF_KINDS.
proof_kind bincode_kind(cursor bytes);
// From the first path in one of that kind. The codec says if there is none.
sector_size bincode_sector_size(codec *io, proof_kind kind);
