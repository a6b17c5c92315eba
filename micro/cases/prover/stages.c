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

static const cuda_module *start_module(assay_job *job, const cuda_module *module) {
    char device[128];
    reason why;
    require(job, module->start(0, device, sizeof device, &why), &why);
    assay_context(job, "gpu", device);
    assay_context(job, "cuda_compiler", module->compiler);
    return module;
}

const cuda_module *start_cuda(assay_job *job) {
    assay_allow_seconds(job, GPU_START_SECONDS);
    const cuda_module *module = NULL;
    reason why;
    require(job, cuda_module_load(&module, assay_module_path(job), CUDA_SOURCES, &why), &why);
    return start_module(job, module);
}

// For those who have no variant that names the module.
static proving_device open_device(assay_job *job, device_kind kind) {
    if (kind != DEVICE_CPU)
        assay_allow_seconds(job, GPU_START_SECONDS);
    char worker[PATH_MAX] = "", path[PATH_MAX + sizeof CUDA_MODULE_FILE];
    CHECK(readlink("/proc/self/exe", worker, sizeof worker - 1) > 0);
    snprintf(path, sizeof path, "%s/" CUDA_MODULE_FILE, dirname(worker));
    proving_device device;
    reason why;
    require(job, proving_device_open(&device, (device_choice){kind}, path, &why), &why);
    return device;
}

const device_table *any_device(assay_job *job, curve_id curve) {
    const proving_device device = open_device(job, DEVICE_AUTO);
    return proving_device_stages(&device, cpu_curve_of(curve))->device;
}

const void *open_cuda_stages(assay_job *job) {
    return start_cuda(job)->curves;
}

// Gives false if it has none of that kind.
static bool find_in_library(assay_job *job, export_kind kind, bool required, bool *on_gpu) {
    const void *table;
    reason why;
    status outcome = library_find(&table, assay_module_path(job), kind, &why);
    if (outcome == STATUS_UNAVAILABLE && !required)
        return false;
    require(job, outcome, &why);
    if (library_uses_gpu(table, kind)) {
        *on_gpu = true;
        assay_uses_gpu(job);
        assay_allow_seconds(job, GPU_START_SECONDS);
    }
    return true;
}

static void adopt(assay_job *job, stage_tables *stages, export_kind kind) {
    reason why;
    require(job, library_stages(stages, assay_module_path(job), kind, &why), &why);
}

static const void *open_library_stages(assay_job *job, export_kind kind) {
    stage_tables *stages = copy_cpu_stages(job);
    find_in_library(job, kind, true, &(bool){false});
    adopt(job, stages, kind);
    return stages;
}

// In the order of the switch's words.
enum { USE_ALL, USE_MSM, USE_H, USE_NTT };

// A worker serves one variant.
static guest_kernels guests[CURVE_COUNT];

const void *open_library_proof(assay_job *job) {
    const int use = assay_word(job, "use");
    bool on_gpu = false;
    const bool has_msm =
        use != USE_NTT && find_in_library(job, EXPORT_MSM, use != USE_ALL, &on_gpu);
    const bool has_ntt =
        (use == USE_ALL || use == USE_NTT) && find_in_library(job, EXPORT_NTT, !has_msm, &on_gpu);
    const device_kind rest = (device_kind)assay_word(job, "rest");
    stage_tables *ours = copy_cpu_stages(job), *theirs = copy_cpu_stages(job);
    const proving_device device =
        open_device(job, rest == DEVICE_AUTO && !on_gpu ? DEVICE_CPU : rest);
    const cuda_module *gpu = device.gpu;
    if (rest == DEVICE_AUTO && on_gpu && !gpu) {
        reason warning;
        reason_set(&warning, "the rest of the proof runs on %s", device.description.text);
        assay_warn(job, warning.text);
    }
    if (gpu) {
        start_module(job, gpu);
        assay_uses_gpu(job);
        memcpy(ours, gpu->curves, sizeof gpu->curves);
        memcpy(theirs, gpu->curves, sizeof gpu->curves);
    }
    if (has_msm)
        adopt(job, theirs, EXPORT_MSM);
    if (has_ntt)
        adopt(job, theirs, EXPORT_NTT);
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++) {
        guests[curve] = guest_kernels_of(&theirs[curve], &ours[curve]);
        if (use == USE_H)
            guests[curve] = (guest_kernels){{[QUERY_H] = guests[curve].sums[QUERY_H]}};
    }
    return ours;
}

guest_kernels job_guests(curve_id curve) {
    return guests[curve];
}

const void *open_library_msm(assay_job *job) {
    return open_library_stages(job, EXPORT_MSM);
}

const void *open_library_ntt(assay_job *job) {
    return open_library_stages(job, EXPORT_NTT);
}
