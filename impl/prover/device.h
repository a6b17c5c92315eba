// Where proofs are made.
#pragma once

#include "cuda/module.h"

// In the order of DEVICE_WORDS. The first takes the GPU if there is one.
typedef enum { DEVICE_AUTO, DEVICE_CPU, DEVICE_CUDA } device_choice;
#define DEVICE_WORDS "auto|cpu|cuda"

// Threads may share one, since nothing changes it once it is open.
typedef struct {
    const cuda_module *gpu; // NULL on the CPU
    reason description;     // for the user, with why a GPU was passed over
    size_t card_bytes;      // the most that a prover takes on the GPU, or 0 for all that is free
} proving_device;

// `module_path` is the CUDA module's, which need not exist unless the GPU is required.
status proving_device_open(proving_device *device, device_choice choice, const char *module_path,
                           reason *why);
const stage_tables *proving_device_stages(const proving_device *device, const cpu_curve *curve);

// In the order of cpu_isa.
#define ISA_WORDS "portable|adx|avx2|ifma|best"
// For the whole process, while no arithmetic runs. `word` is a place among those.
status proving_isa_choose(int word, reason *why);
