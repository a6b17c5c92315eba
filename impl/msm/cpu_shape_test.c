#include "msm/cpu_shape.h"

#include "base/numbers.h"
#include "base/testing.h"
#include "curves/curves.h"

Test(cpu_shape, tasks_cover_the_scalars_and_fit_their_buckets) {
    const group_math *group = &bls12_381_cpu.groups[GROUP_G1];
    for (size_t threads = 1; threads <= 256; threads = 2 * threads + threads % 2) {
        for (unsigned log_n = 0; log_n <= MSM_LOG_MAX; log_n++) {
            cpu_shape shape = cpu_shape_choose(group, (size_t)1 << log_n, threads, MSM_WINDOW_MIN,
                                               MSM_WINDOW_MAX);
            cr_assert(shape.window * shape.windows >= group->scalars->bits);
            cr_assert(shape.sets * set_layout_of(shape.window).size <=
                      cpu_shape_buckets(shape.window));
            // A large MSM leaves few cores idle.
            size_t tasks = divide_up(shape.windows, shape.sets) * shape.slices;
            cr_assert(log_n < 20 || 4 * tasks >= 3 * threads, "%zu tasks for %zu", tasks, threads);
        }
    }
}
