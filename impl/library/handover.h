// Brings scalars from a processor's own memory to where a user's library can read them, and back.
#pragma once

#include "base/memory.h"
#include "groth16/stages.h"

typedef struct {
    const stage_tables *stages;
    size_t count;
    const uint32_t *wires; // in the processor's memory, or NULL
    void *holder;          // on a GPU
    scalar *on_card;       // for gathering there
    memory_block on_host;  // for gathering on the CPU, or for a library that reads no card
    bool pinned;
} handover;

// With `wires`, which must outlive it, scalar i is number wires[i] of those that are given.
// Whatever this gives, handover_close must follow.
status handover_open(handover *work, const stage_tables *stages, size_t count,
                     const uint32_t *wires, bool reads_card, reason *why);
void handover_close(handover *work);

// Replaces resident scalars by those for the library, which last until the next call.
status handover_give(const handover *work, const scalar **scalars, reason *why);

// Where the library is to write scalars that are bound for `resident`, and then their way there.
scalar *handover_room(const handover *work, scalar *resident);
status handover_take(const handover *work, scalar *resident, reason *why);
