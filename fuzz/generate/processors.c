#include "generate/processors.h"

#include <stdlib.h>

#include "base/isa.h"
#include "cuda/module.h"

static any_point small_points[CURVE_COUNT][GROUP_COUNT][2 * MULTIPLE_MAX + 1];
static const char *module_path;

static void make_small_points(const ref_group *group, any_point *zero) {
    ref_point sum;
    ref_point_init(&sum);
    for (long k = 1; k <= MULTIPLE_MAX; k++) {
        ref_point_add(group, &sum, &sum, &group->generator);
        ref_point_store(group, &zero[k], &sum);
        ref_point_negate(group, &sum);
        ref_point_store(group, &zero[-k], &sum);
        ref_point_negate(group, &sum);
    }
    ref_point_clear(&sum);
}

// Before main, so that the first input takes no path of its own.
__attribute__((constructor)) static void prepare(void) {
    module_path = getenv("ASSAY_FUZZ_CUDA");
    assay_cuda_module();
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++)
        for (group_id group = 0; group < GROUP_COUNT; group++)
            make_small_points(&ref_curve_of(curve)->groups[group],
                              &small_points[curve][group][MULTIPLE_MAX]);
}

const any_point *small_point(curve_id curve, group_id group, long multiple) {
    return &small_points[curve][group][MULTIPLE_MAX + multiple];
}

// On first use, since the minimiser forks and CUDA does not survive that.
static const cuda_module *real_module(void) {
    static const cuda_module *module;
    char device[128];
    reason why;
    if (!module) {
        require_to_start(cuda_module_load(&module, module_path, assay_cuda_module()->sources, &why),
                         &why);
        require_to_start(module->start(0, device, sizeof device, &why), &why);
    }
    return module;
}

void choose_processor(subject *on, const stage_tables *theirs) {
    on->curve = (curve_id)choose_entry(&on->input, LIST_CURVES, CURVE_COUNT);
    on->oracle = ref_curve_of(on->curve);
    // Instructions that this processor lacks give way to the best that it has.
    // AVX2 shares a choice with ADX, so that stored inputs keep their meaning.
    const cpu_isa offered[] = {ISA_PORTABLE, on->input.left % 2 ? ISA_AVX2 : ISA_ADX, ISA_IFMA,
                               ISA_COUNT};
    cpu_isa isa = offered[choose(&on->input, COUNT_OF(offered))];
    isa_in_use = isa < isa_best() ? isa : isa_best();
    on->emulated = isa == ISA_COUNT && !theirs && !module_path;
    on->stages = theirs             ? &theirs[on->curve]
                 : module_path      ? &real_module()->curves[on->curve]
                 : isa == ISA_COUNT ? &assay_cuda_module()->curves[on->curve]
                                    : &cpu_curve_of(on->curve)->stages;
    trace("%s, with %s", on->oracle->name,
          theirs             ? given_library()
          : module_path      ? "the GPU"
          : isa == ISA_COUNT ? "CUDA's steps"
                             : isa_name(isa_in_use));
}

void expect_bytes(subject *on, const void *got, const void *expected, size_t bytes) {
    if (memcmp(got, expected, bytes) != 0)
        expect(FAIL(&on->why, STATUS_FAULT, "the result is not the oracle's"), &on->why);
}

msm_options choose_msm_options(choices *input, group_id group, int window) {
    msm_options options = {.window = window, .memory_mib = MSM_AUTO};
    options.tables = (int)choose(input, 2);
    options.affine_rounds = (int)choose(input, MSM_AFFINE_ROUNDS_MAX + 2) - 1;
    options.split = choose(input, 2);
    trace("an MSM in G%d: window %d, tables %d, affine rounds %d, split %d", group + 1, window,
          options.tables, options.affine_rounds, options.split);
    return options;
}
