// The CUDA module: a shared object that is loaded at run time, so that assay needs no CUDA.
#pragma once

#include "curves/curves.h"

BEGIN_C

#define CUDA_MODULE_FILE "libassay-cuda.so"

typedef enum {
    TRANSFER_PAGEABLE,
    TRANSFER_PIN_EACH,
    TRANSFER_PIN_ONCE,
    TRANSFER_RING
} transfer_method;

// Ways to send one pageable buffer to the device. `source` must outlive the plan.
typedef struct {
    status (*open)(void **plan, transfer_method method, const void *source, size_t bytes,
                   reason *why);
    status (*clear)(void *plan, reason *why);
    // Done on return. Pinning and release are phases of their own.
    status (*send)(void *plan, readings *phases, reason *why);
    status (*read)(void *plan, void *to, size_t offset, size_t bytes, reason *why);
    void (*close)(void *plan);
} transfer_table;

typedef struct {
    // The hash of the sources that the module was built from. It stands for the version of
    // everything below it, so it comes first in every build.
    const char *sources;
    const char *compiler; // with its flags
    // Makes the card this thread's, runs a kernel on it, and names it and its driver, or gives
    // STATUS_UNAVAILABLE.
    status (*start)(unsigned card, char *device, size_t device_size, reason *why);
    stage_tables curves[CURVE_COUNT];
    const transfer_table *transfer;
} cuda_module;

// The module's one export.
EXPORTED const cuda_module *assay_cuda_module(void);

// Gives STATUS_UNAVAILABLE if there is no such file, and STATUS_FAULT if it does not load or its
// sources' hash is not `sources`. Does not start CUDA. The module stays loaded.
status cuda_module_load(const cuda_module **module, const char *path, const char *sources,
                        reason *why);

END_C
