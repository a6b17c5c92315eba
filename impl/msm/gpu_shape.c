#include "msm/gpu_shape.h"

#include <math.h>

#include "base/numbers.h"
#include "msm/digits.h"
#include "msm/gpu_layout.h"

// Costs in field products.
static const double MIXED_ADDITION = 9.1, AFFINE_ADDITION = 6.3, BUCKET = 56;
// A pass reads its scalars again, and ends in a chain of small kernels.
static const double SCALAR_READ = 2, PASS = 2.5e7;
// Of a point in the first piece that is streamed, behind which there may be no kernel.
static const double UPLOAD = 50;
// A round with fewer additions than this cannot both fill the card and share its inversions.
static const double ROUND_ADDITIONS_MIN = 1.5e6;

enum { TABLES_COUNT_MIN = 1 << 10, PIECES_MAX = 1 << 10, TILE_MIN = 64, MIB = 1 << 20 };

// Rounds pad each bucket to a multiple of 2^rounds entries, and the padding is worked on too.
static double accumulation_cost(size_t digits, size_t buckets, unsigned rounds) {
    double group = 1U << rounds, entries = (double)digits + (double)buckets * (group - 1) / 2;
    return entries * (AFFINE_ADDITION * (group - 1) + MIXED_ADDITION) / group;
}

unsigned msm_affine_rounds(size_t digits, size_t buckets) {
    unsigned rounds = 0;
    while (
        rounds < MSM_AFFINE_ROUNDS_MAX && (double)digits / (2U << rounds) >= ROUND_ADDITIONS_MIN &&
        accumulation_cost(digits, buckets, rounds + 1) < accumulation_cost(digits, buckets, rounds))
        rounds++;
    return rounds;
}

size_t msm_shape_pieces(const msm_shape *shape, size_t count) {
    return divide_up(shape->kept, shape->piece) + divide_up(count - shape->kept, shape->piece);
}

size_t msm_shape_passes(const msm_shape *shape) {
    return divide_up(shape->windows, shape->pass_windows);
}

size_t msm_shape_tiles(const msm_shape *shape) {
    size_t digits = shape->piece * shape->pass_windows;
    return digits / shape->tile + min_size(shape->bins, digits);
}

// From the piece, the windows and the tables.
static void size_pass(msm_shape *shape, int affine_rounds) {
    shape->buckets = (shape->tables ? 1 : shape->pass_windows) << (shape->window - 1);
    size_t digits = shape->piece * shape->pass_windows;
    shape->affine_rounds = affine_rounds == MSM_AUTO ? msm_affine_rounds(digits, shape->buckets)
                                                     : (unsigned)affine_rounds;
    size_t padding = (1U << shape->affine_rounds) - 1;
    shape->entries = digits + min_size(shape->buckets, digits) * padding;

    // A tile and its counters must fit the 99 KiB of shared memory that every supported card has.
    shape->fine_bits = bit_length(shape->buckets - 1) / 2;
    shape->bins = (uint32_t)divide_up(shape->buckets, (size_t)1 << shape->fine_bits);
    shape->tile = shape->bins <= 4096 ? 8192 : 4096;
    // Each bin takes a whole tile at least.
    while (shape->tile > TILE_MIN && shape->tile / 2 > digits / shape->bins)
        shape->tile /= 2;
}

static double cost_of(const msm_shape *shape, size_t count) {
    double pieces = (double)max_size(msm_shape_pieces(shape, count), 1);
    double passes = (double)msm_shape_passes(shape);
    size_t buckets = (size_t)(pieces * passes) * shape->buckets;
    return accumulation_cost(count * shape->windows, buckets, shape->affine_rounds) +
           BUCKET * (double)buckets + passes * (SCALAR_READ * (double)count + PASS * pieces) +
           UPLOAD * (double)min_size(shape->piece, count - shape->kept);
}

// Shapes are weighed one by one.
typedef struct {
    const msm_problem *problem;
    size_t room_bytes;
    bool of_pass; // the room is for a pass alone
    msm_shape best, least;
    double best_cost;
} search;

// Gives false if more passes are worth trying.
static bool weigh(search *all, msm_shape shape) {
    const msm_problem *problem = all->problem;
    size_pass(&shape, problem->options.affine_rounds);
    double cost = cost_of(&shape, problem->count);
    if (cost >= all->best_cost)
        return true;
    memory_block scratch = {0};
    size_t of_pass = msm_lay_out(&scratch, &shape, problem).pass.bytes;
    shape.scratch_bytes = scratch.used;
    shape.kept_bytes = shape.kept * (problem->point_bytes * (shape.tables ? shape.windows : 1) +
                                     msm_wire_bytes(&problem->options));
    if (all->least.window == 0 || shape.scratch_bytes < all->least.scratch_bytes)
        all->least = shape;
    // An entry keeps a point's index in 31 bits.
    if ((all->of_pass ? of_pass : scratch.used) > all->room_bytes || shape.entries >= INT32_MAX)
        return false;
    all->best = shape;
    all->best_cost = cost;
    return true;
}

static void weigh_windows(search *all, size_t kept, size_t piece) {
    const msm_options *options = &all->problem->options;
    msm_shape shape = {kept, max_size(piece, 1), .tables = options->tables == 1};
    for (int window = MSM_WINDOW_MIN; window <= MSM_WINDOW_MAX; window++) {
        if (options->window != MSM_AUTO && window != options->window)
            continue;
        shape.window = (unsigned)window;
        shape.pass_windows = shape.windows = digit_count(all->problem->scalar_bits, shape.window);
        // The passes are as even as they can be.
        while (!weigh(all, shape) && !shape.tables && shape.pass_windows > 1)
            shape.pass_windows = (unsigned)divide_up(
                shape.windows, divide_up(shape.windows, shape.pass_windows - 1));
    }
}

bool msm_shape_fit(msm_shape *shape, const msm_problem *problem, const msm_room *room) {
    search all = {problem, room->scratch_bytes, .best_cost = INFINITY};
    size_t count = problem->count;
    size_t kept = min_size(count, room->kept_bytes /
                                      (problem->point_bytes + msm_wire_bytes(&problem->options)));
    if (problem->options.tables == 1)
        weigh_windows(&all, count, count);
    else
        for (size_t pieces = 1; pieces <= min_size(max_size(count, 1), PIECES_MAX);
             pieces += 1 + pieces / 4)
            weigh_windows(&all, kept, divide_up(count, pieces));
    *shape = all.best.window ? all.best : all.least;
    return all.best.window && shape->kept_bytes <= room->kept_bytes;
}

msm_shape msm_shape_narrow(const msm_shape *whole, const msm_problem *problem, size_t count) {
    if (whole->tables)
        return *whole;
    msm_problem narrow = *problem;
    narrow.count = count;
    search all = {&narrow, pass_bytes(whole, problem->point_bytes), true, *whole,
                  .best_cost = INFINITY};
    weigh_windows(&all, count, count);
    return all.best;
}

size_t gpu_usable_bytes(size_t free_bytes) {
    return free_bytes - min_size(free_bytes / 32, (size_t)512 * MIB);
}

bool msm_wants_tables(const msm_problem *problem) {
    int tables = problem->options.tables;
    return tables == 1 || (tables == MSM_AUTO && problem->count >= TABLES_COUNT_MIN);
}

static bool fit_tables(msm_shape *shape, const msm_problem *problem, const msm_room *room) {
    msm_problem with_tables = *problem;
    with_tables.options.tables = 1;
    return msm_wants_tables(problem) && msm_shape_fit(shape, &with_tables, room);
}

// Points and scratch space come out of one budget.
static bool fit_budget(msm_shape *shape, const msm_problem *problem, size_t budget) {
    if (fit_tables(shape, problem, &(msm_room){SIZE_MAX, SIZE_MAX}) &&
        shape->kept_bytes + shape->scratch_bytes <= budget)
        return true;
    if (problem->options.tables == 1)
        return false;
    // Less scratch space costs less than uploading the points in every run, up to a point.
    size_t all = problem->count * (problem->point_bytes + msm_wire_bytes(&problem->options));
    size_t kept = all <= budget - budget / 4 ? all : budget / 2;
    return msm_shape_fit(shape, problem, &(msm_room){kept, budget - kept}) ||
           msm_shape_fit(shape, problem, &(msm_room){0, budget});
}

status msm_shape_choose(msm_shape *shape, const msm_problem *problem, size_t usable_bytes,
                        reason *why) {
    const msm_options *options = &problem->options;
    status validity = msm_validate(problem->count, options, why);
    if (validity != STATUS_OK)
        return validity;
    size_t scalars = options->resident ? 0 : problem->count * sizeof(scalar);
    if (options->room.scratch_bytes > 0) {
        usable_bytes = scalars + options->room.kept_bytes + options->room.scratch_bytes;
        if (fit_tables(shape, problem, &options->room) ||
            msm_shape_fit(shape, problem, &options->room))
            return STATUS_OK;
    } else {
        if (options->memory_mib != MSM_AUTO)
            usable_bytes = min_size(usable_bytes, (size_t)options->memory_mib * MIB);
        if (fit_budget(shape, problem, usable_bytes - min_size(scalars, usable_bytes)))
            return STATUS_OK;
    }
    if (shape->entries >= INT32_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "tables of %zu points need a window above %u bits",
                    problem->count, shape->window);
    return FAIL(why, STATUS_NO_MEMORY, "this MSM needs %zu MiB on the GPU%s, and %zu MiB are free",
                divide_up(scalars + shape->kept_bytes + shape->scratch_bytes, MIB),
                shape->tables ? " with tables" : "", usable_bytes / MIB);
}
