// Where proofs are made.
#pragma once

#include "cuda/module.h"
#include "groth16/pool.h"

// In the order of DEVICE_WORDS. The first takes the GPU if there is one.
typedef enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_CUDA } device_kind;
#define DEVICE_WORDS "auto|cpu|cuda"

typedef struct {
    device_kind kind;
    card_list cards;
} device_choice;

// From one of those words, or from `cuda:` and the cards' numbers, as in cuda:0,1. A card that is
// named twice gets two provers.
status device_choice_parse(device_choice *choice, const char *text, reason *why);

// Threads may share one, since nothing changes it once it is open.
typedef struct {
    const cuda_module *gpu; // NULL on the CPU
    reason description;     // for the user, with why a GPU was passed over
    size_t card_bytes;      // the most that a prover takes on a card, or 0 for all that is free
    card_list cards;
} proving_device;

// `module_path` is the CUDA module's, which need not exist unless the GPU is required. It leaves
// this thread on the first card.
status proving_device_open(proving_device *device, device_choice choice, const char *module_path,
                           reason *why);
const stage_tables *proving_device_stages(const proving_device *device, const cpu_curve *curve);
// Fills in the options that depend on the device: `streams` and `card_bytes`.
status proving_device_pool(prover_pool **opened, const proving_device *device,
                           const proving_key *key, prover_options options, reason *why);

// In the order of cpu_isa.
#define ISA_WORDS "portable|adx|avx2|ifma|best"
// For the whole process, while no arithmetic runs. `word` is a place among those.
status proving_isa_choose(int word, reason *why);
