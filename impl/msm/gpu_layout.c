#include "msm/gpu_layout.h"

#include "base/numbers.h"

// More threads than this fill any card several times over.
enum { SHARES_MAX = 1 << 19, SHARE_ENTRIES_MIN = 4 };

summer_arrays summer_lay_out(memory_block *scratch, size_t entries, unsigned rounds,
                             size_t point_bytes) {
    summer_arrays arrays = {.tail_count =
                                min_size(divide_up(entries, SHARE_ENTRIES_MIN), SHARES_MAX)};
    for (unsigned round = 0; round < min_size(rounds, COUNT_OF(arrays.xs)); round++) {
        arrays.xs[round] = memory_take(scratch, entries >> (round + 1), point_bytes / 2);
        arrays.ys[round] = memory_take(scratch, entries >> (round + 1), point_bytes / 2);
    }
    arrays.tails = memory_take(scratch, arrays.tail_count, 2 * point_bytes);
    return arrays;
}

static uint32_t *take_words(memory_block *scratch, size_t count) {
    return memory_take(scratch, count, sizeof(uint32_t));
}

pass_arrays pass_lay_out(memory_block *scratch, const msm_shape *shape, size_t point_bytes) {
    pass_arrays arrays;
    sorter_arrays *sorter = &arrays.sorter;
    sorter->items = memory_take(scratch, msm_shape_tiles(shape) * shape->tile, sizeof(uint64_t));
    sorter->entries = take_words(scratch, shape->entries);
    sorter->tile_bins = take_words(scratch, msm_shape_tiles(shape));
    sorter->bin_starts = take_words(scratch, shape->bins + 2);
    sorter->bin_ends = take_words(scratch, shape->bins + 1);
    sorter->starts = take_words(scratch, shape->buckets + 1);
    sorter->ends = take_words(scratch, shape->buckets + 1);
    // Several times what CUB asks for.
    sorter->scan_bytes = 4096 + shape->buckets / 16;
    sorter->scan = memory_take(scratch, sorter->scan_bytes, 1);
    arrays.summer = summer_lay_out(scratch, shape->entries, shape->affine_rounds, point_bytes);
    arrays.buckets = memory_take(scratch, shape->buckets, 2 * point_bytes);
    return arrays;
}

size_t pass_bytes(const msm_shape *shape, size_t point_bytes) {
    memory_block scratch = {0};
    pass_lay_out(&scratch, shape, point_bytes);
    return scratch.used;
}

msm_arrays msm_lay_out(memory_block *scratch, const msm_shape *shape, const msm_problem *problem) {
    msm_arrays arrays = {0};
    size_t slot = min_size(shape->piece, problem->count - shape->kept);
    for (size_t i = 0; i < COUNT_OF(arrays.slots) && slot > 0; i++) {
        arrays.slots[i].points = memory_take(scratch, slot, problem->point_bytes);
        arrays.slots[i].wires = memory_take(scratch, slot, msm_wire_bytes(&problem->options));
    }
    if (problem->options.split) {
        arrays.counts = take_words(scratch, 2);
        arrays.ones = take_words(scratch, align_up(shape->piece, 1U << shape->affine_rounds));
        arrays.ones_starts = take_words(scratch, 2);
        arrays.wide_points = take_words(scratch, shape->piece);
        arrays.wide_scalars = memory_take(scratch, shape->piece, sizeof(scalar));
    }
    arrays.terms = memory_take(scratch, MSM_TERMS_MAX, 2 * problem->point_bytes);
    arrays.pass.bytes = pass_bytes(shape, problem->point_bytes);
    arrays.pass.start = memory_take(scratch, arrays.pass.bytes, 1);
    return arrays;
}
