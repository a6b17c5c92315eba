// What the daemon asks of its worker processes, and what they answer. Both ends are one build.
#pragma once

#include "groth16/bellman/proof.h"
#include "prover/device.h"
#include "service/workers/input.h"

// Each circuit has a prover, which holds its key, and each priority a reader of inputs. So an
// urgent input is never read after a less urgent one, and to evict a key is to end a process.
enum { FIRST_READER = CIRCUITS, WORKERS = FIRST_READER + PRIORITIES };

enum { SLOTS_MAX = 2 * CARDS_MAX };

typedef enum {
    TASK_READ,  // input_convert
    TASK_LOAD,  // a prover's first, and only once
    TASK_PROVE, // as many at once as the prover's width
} task_kind;

typedef struct {
    task_kind kind;
    size_t slot, partition; // TASK_PROVE
    bool leaves_room;       // TASK_LOAD: on a card, for a WinningPoSt's key
} task;

typedef struct {
    task asked;
    status outcome;
    reason why;
    input_summary input; // TASK_READ

    size_t width, card_bytes; // TASK_LOAD; the last is what it took on each card
    bool unsafe;

    uint8_t proof[BELLMAN_PROOF_BYTES]; // TASK_PROVE
    uint64_t synthesis_ns, device_ns;
} task_report;

typedef struct {
    reason description;
    size_t card_count; // 0 on the CPU
    struct {
        unsigned number;
        char name[128];
        size_t free_bytes;
    } cards[CARDS_MAX];
} device_survey;
