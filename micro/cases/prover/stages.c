#include "cases/prover/stages.h"

#include "stamp/cuda_sources.h"

const void *open_cpu_stages(assay_job *job) {
    return &cpu_curve_of(job_curve(job))->stages;
}

const void *open_cuda_stages(assay_job *job) {
    const cuda_module *module = NULL;
    char device[128];
    reason why;
    require(job, cuda_module_load(&module, assay_module_path(job), CUDA_SOURCES, &why), &why);
    require(job, module->start(device, sizeof device, &why), &why);
    assay_context(job, "gpu", device);
    assay_context(job, "cuda_compiler", module->compiler);
    return &module->curves[job_curve(job)];
}
