#include "msm/gpu_shape.h"

#include "base/testing.h"
#include "msm/gpu_layout.h"

static const size_t GIB = 1 << 30;

static msm_shape chosen(size_t count, msm_options options, size_t bytes) {
    msm_shape shape;
    reason why;
    ASSERT_OK(msm_shape_choose(&shape, &(msm_problem){count, 96, 255, options}, bytes, &why));
    cr_assert_leq(count * sizeof(scalar) + shape.kept_bytes + shape.scratch_bytes, bytes);
    return shape;
}

Test(gpu_shape, tables_then_scratch_space_then_points_give_way) {
    msm_options options = MSM_AUTOMATIC;
    const size_t count = 1 << 24;
    msm_shape shape = chosen(count, options, 78 * GIB);
    cr_assert(shape.tables && shape.piece == count && shape.affine_rounds > 0);
    shape = chosen(count, options, 8 * GIB);
    cr_assert(!shape.tables && shape.kept == count && msm_shape_passes(&shape) > 1);
    shape = chosen(count, options, 2 * GIB);
    cr_assert(shape.kept > 0 && shape.kept < count);
    options.tables = 1;
    reason why;
    ASSERT_FAILS(msm_shape_choose(&shape, &(msm_problem){count, 96, 255, options}, 8 * GIB, &why),
                 STATUS_NO_MEMORY, "8192 MiB are free");
}

// Its digits are more than an entry can count.
Test(gpu_shape, the_largest_msm_goes_in_passes_with_a_wide_window) {
    msm_shape shape = chosen(1 << MSM_LOG_MAX, (msm_options)MSM_AUTOMATIC, 78 * GIB);
    cr_assert(shape.window >= 20 && shape.piece == 1 << MSM_LOG_MAX && shape.entries < INT32_MAX);
}

// The widest window has the most counters in shared memory.
Test(gpu_shape, every_sort_fits_the_one_limit_on_shared_memory) {
    for (int window = MSM_WINDOW_MIN; window <= MSM_WINDOW_MAX; window++) {
        msm_shape shape = chosen(1 << 24, (msm_options){window, 0, 0, MSM_AUTO}, 78 * GIB);
        cr_assert_leq(8 * (shape.tile + shape.bins) + 4, 99 << 10, "window %d", window);
    }
}

Test(gpu_shape, a_narrower_shape_stays_within_the_scratch_space) {
    const msm_problem problem = {
        3 << 20, 96, 255, {MSM_AUTO, 0, MSM_AUTO, MSM_AUTO, .split = true}};
    for (size_t bytes = GIB; bytes <= 64 * GIB; bytes *= 64) {
        msm_shape whole = chosen(problem.count, problem.options, bytes);
        for (size_t wide = whole.piece; wide > 0; wide = wide * 7 / 8) {
            msm_shape narrow = msm_shape_narrow(&whole, &problem, wide);
            cr_assert(narrow.piece >= wide && pass_bytes(&narrow, 96) <= pass_bytes(&whole, 96));
            cr_assert(wide > whole.piece / 100 || narrow.window < whole.window, "%zu scalars",
                      wide);
        }
    }
}
