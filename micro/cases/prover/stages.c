#include "cases/prover/stages.h"

#include "stamp/cuda_sources.h"

const void *open_cpu_stages(assay_job *job) {
    return &cpu_curve_of(job_curve(job))->stages;
}

const cuda_module *start_cuda(assay_job *job) {
    // On a card that is newer than the module, the driver first compiles its PTX.
    assay_allow_seconds(job, 120);
    const cuda_module *module = NULL;
    char device[128];
    reason why;
    require(job, cuda_module_load(&module, assay_module_path(job), CUDA_SOURCES, &why), &why);
    require(job, module->start(device, sizeof device, &why), &why);
    assay_context(job, "gpu", device);
    assay_context(job, "cuda_compiler", module->compiler);
    return module;
}

const void *open_cuda_stages(assay_job *job) {
    return &start_cuda(job)->curves[job_curve(job)];
}
