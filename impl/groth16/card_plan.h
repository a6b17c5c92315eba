// How a prover uses a GPU's memory, worked out from sizes alone before anything is allocated.
//
// With room to spare, every stage has scratch space of its own and the sums may run side by side.
// Otherwise the stages take turns in one shared block, with H last. The block's front holds the
// witness, and then c and h; the rest takes a packed witness as it arrives, and is then each
// stage's scratch space in turn. Whatever else fits stays on the card, and the remainder is
// uploaded for each proof.
#pragma once

#include "groth16/prover.h"

typedef struct {
    size_t shared_bytes; // 0 if nothing is shared
    size_t front_bytes;
    bool streams_rows, tables;
    msm_room sums[QUERIES];
    size_t bytes;          // on the card, in all
    size_t streamed_bytes; // of the key, for each proof
} card_plan;

// Gives STATUS_NO_MEMORY, with the least that would do, if nothing fits in `usable_bytes`.
status card_plan_make(card_plan *plan, const key_size *size, const prover_options *options,
                      size_t usable_bytes, reason *why);
// The same for what is free on the device now.
status card_plan_for(card_plan *plan, const key_size *size, const prover_options *options,
                     const device_table *device, reason *why);

size_t card_plan_least_bytes(const key_size *size, const prover_options *options);
