// For tests: the CUDA module's own source, over the emulator.
#pragma once

#include "base/testing.h"
#include "cuda/module.h"
#include "stamp/cuda_sources.h"

#define EMULATED FLAVOUR_DIR "/testing/emulated-cuda.so"

static inline const stage_tables *emulated(curve_id curve) {
    const cuda_module *module = NULL;
    reason why;
    ASSERT_OK(cuda_module_load(&module, EMULATED, CUDA_SOURCES, &why));
    return &module->curves[curve];
}
