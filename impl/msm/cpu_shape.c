#include "msm/cpu_shape.h"

#include "base/numbers.h"
#include "msm/digits.h"

// Narrow windows go several to a task, so that they share the half-empty batches at its end.
enum { SHARED_BUCKETS = 1 << 12 };

// Costs in additions.
static const double TASK_END = 1500, BUCKET = 1.3;
// What each doubling of the buckets beyond the second-level cache adds to an addition.
static const double CACHE_PENALTY = 0.04;
enum { CACHE_LOG = 19 };

set_layout set_layout_of(unsigned window) {
    set_layout set = {.low_bits = window / 2, .lows = ((size_t)1 << (window - 1)) + 1};
    set.highs = set.lows + ((size_t)1 << set.low_bits);
    set.bits = set.highs + ((size_t)1 << (window - 1 - set.low_bits)) + 1;
    set.size = set.bits + window;
    return set;
}

size_t cpu_shape_buckets(unsigned window_max) {
    return max_size(set_layout_of(window_max).size, SHARED_BUCKETS);
}

static double cost_of(const cpu_shape *shape, size_t count, size_t threads, size_t point_bytes) {
    size_t buckets = (size_t)1 << (shape->window - 1);
    size_t tasks = divide_up(shape->windows, shape->sets) * shape->slices;
    double addition =
        1 + CACHE_PENALTY * (double)bit_length((buckets * point_bytes - 1) >> CACHE_LOG);
    double set = (double)count / (double)shape->slices + BUCKET * (double)buckets;
    return (double)divide_up(tasks, threads) * (shape->sets * set * addition + TASK_END);
}

cpu_shape cpu_shape_choose(const group_math *group, size_t count, size_t threads,
                           unsigned window_min, unsigned window_max) {
    cpu_shape best = {0};
    double least = 0;
    for (unsigned window = window_min; window <= window_max; window++) {
        cpu_shape shape = {window, digit_count(group->scalars->bits, window)};
        size_t sets_max = max_size(SHARED_BUCKETS / set_layout_of(window).size, 1);
        size_t groups = divide_up(shape.windows, sets_max * threads) * threads;
        shape.sets = (unsigned)divide_up(shape.windows, groups);
        for (shape.slices = 1; shape.slices <= threads; shape.slices++) {
            double cost = cost_of(&shape, count, threads, group->point_bytes);
            if (best.window == 0 || cost < least) {
                best = shape;
                least = cost;
            }
        }
    }
    return best;
}

// Beyond 2^22 points a wider window gains little, unless many threads must share each window.
size_t cpu_shape_piece(size_t count, size_t threads, int mib, size_t bytes_each) {
    size_t most = mib == MSM_AUTO ? divide_up(threads, 32) << 22
                                  : max_size(((size_t)mib << 20) / bytes_each, 1);
    return divide_up(count, max_size(divide_up(count, most), 1));
}
