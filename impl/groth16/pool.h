// One prover on each of several cards, or one on the CPU, which any threads take turns at.
#pragma once

#include "groth16/prover.h"

enum { CARDS_MAX = 16 };

// As CUDA numbers them. An empty list stands for card 0, or for the CPU.
typedef struct {
    size_t count;
    unsigned numbers[CARDS_MAX];
} card_list;

static inline size_t card_list_size(const card_list *cards) {
    return max_size(cards->count, 1);
}

typedef struct prover_pool prover_pool;

// Each card gets its own copy of the key, under a plan for its own free memory.
status prover_pool_open(prover_pool **opened, const proving_key *key, const stage_tables *stages,
                        const prover_options *options, const card_list *cards, reason *why);
// NULL is ignored.
void prover_pool_close(prover_pool *pool);

typedef status prover_task(void *context, prover *work, reason *why);

// Waits for a free prover, and runs the task on this thread with it. Callers are served in order.
status prover_pool_run(prover_pool *pool, prover_task *task, void *context, reason *why);
