#include "cases/prover/stages.h"

#include "base/isa.h"
#include "stamp/cuda_sources.h"

const void *open_cpu_stages(assay_job *job) {
    int wanted = assay_word(job, "isa");
    if (wanted < ISA_COUNT && (cpu_isa)wanted > isa_best())
        assay_skip(job, "this processor does not have %s", isa_name((cpu_isa)wanted));
    if (wanted < ISA_COUNT)
        isa_in_use = (cpu_isa)wanted;
    assay_context(job, "best_isa", isa_name(isa_best()));
    stage_tables *stages = assay_memory(job, CURVE_COUNT * sizeof *stages);
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++)
        stages[curve] = cpu_curve_of(curve)->stages;
    return stages;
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
    return start_cuda(job)->curves;
}
