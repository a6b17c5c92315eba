#include "cases/prover/stages.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/isa.h"
#include "prover/device.h"
#include "stamp/cuda_sources.h"

// On a card that is newer than the code, the driver first compiles its PTX.
static const double GPU_START_SECONDS = 120;

static stage_tables *copy_cpu_stages(assay_job *job) {
    stage_tables *stages = assay_memory(job, CURVE_COUNT * sizeof *stages);
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++)
        stages[curve] = cpu_curve_of(curve)->stages;
    return stages;
}

const void *open_cpu_stages(assay_job *job) {
    reason why;
    require(job, proving_isa_choose(assay_word(job, "isa"), &why), &why);
    assay_context(job, "best_isa", isa_name(isa_best()));
    return copy_cpu_stages(job);
}

const cuda_module *start_cuda(assay_job *job) {
    assay_allow_seconds(job, GPU_START_SECONDS);
    const cuda_module *module = NULL;
    char device[128];
    reason why;
    require(job, cuda_module_load(&module, assay_module_path(job), CUDA_SOURCES, &why), &why);
    require(job, module->start(0, device, sizeof device, &why), &why);
    assay_context(job, "gpu", device);
    assay_context(job, "cuda_compiler", module->compiler);
    return module;
}

const device_table *any_device(assay_job *job, curve_id curve) {
    assay_allow_seconds(job, GPU_START_SECONDS);
    char worker[PATH_MAX] = "", path[PATH_MAX + sizeof CUDA_MODULE_FILE];
    CHECK(readlink("/proc/self/exe", worker, sizeof worker - 1) > 0);
    snprintf(path, sizeof path, "%s/" CUDA_MODULE_FILE, dirname(worker));
    proving_device device;
    proving_device_open(&device, (device_choice){DEVICE_AUTO}, path, &(reason){""});
    return proving_device_stages(&device, cpu_curve_of(curve))->device;
}

const void *open_cuda_stages(assay_job *job) {
    return start_cuda(job)->curves;
}

static const void *open_library_stages(assay_job *job, export_kind kind) {
    stage_tables *stages = copy_cpu_stages(job);
    bool uses_gpu = false;
    reason why;
    require(job, library_stages(stages, &uses_gpu, assay_module_path(job), kind, &why), &why);
    if (uses_gpu) {
        assay_uses_gpu(job);
        assay_allow_seconds(job, GPU_START_SECONDS);
    }
    return stages;
}

const void *open_library_msm(assay_job *job) {
    return open_library_stages(job, EXPORT_MSM);
}

const void *open_library_ntt(assay_job *job) {
    return open_library_stages(job, EXPORT_NTT);
}
