#include "cuda/msm_shape.h"

#include "base/numbers.h"
#include "msm/digits.h"

// Costs in field products.
static const double MIXED_ADDITION = 9.1, AFFINE_ADDITION = 6.3, BUCKET = 56;
// A round with fewer additions than this cannot both fill the card and share its inversions.
static const double ROUND_ADDITIONS_MIN = 1.5e6;

enum { TABLES_COUNT_MIN = 1 << 10, PIECE_MIN = 1 << 8 };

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

static msm_shape shape_of(size_t piece, size_t point_bytes, unsigned scalar_bits, unsigned window,
                          bool tables, int affine_rounds) {
    msm_shape shape = {.piece = piece, .window = window, .tables = tables};
    shape.windows = digit_count(scalar_bits, window);
    shape.buckets = (tables ? 1 : shape.windows) << (window - 1);
    size_t digits = piece * shape.windows;
    shape.affine_rounds = affine_rounds == MSM_AUTO ? msm_affine_rounds(digits, shape.buckets)
                                                    : (unsigned)affine_rounds;
    shape.entries = digits + min_size(shape.buckets, digits) * ((1U << shape.affine_rounds) - 1);

    // A tile and its counters must fit the 99 KiB of shared memory that every supported card has.
    shape.fine_bits = bit_length(shape.buckets - 1) / 2;
    shape.bins = (uint32_t)divide_up(shape.buckets, (size_t)1 << shape.fine_bits);
    shape.tile = shape.bins <= 4096 ? 8192 : 4096;

    size_t sums =
        shape.affine_rounds == 0 ? 0 : shape.entries / 4 * (shape.affine_rounds == 1 ? 2 : 3);
    shape.bytes = ((tables ? digits : piece) + sums + (size_t)2 * shape.buckets) * point_bytes +
                  (digits + min_size(shape.bins, digits) * shape.tile + shape.buckets) * 8 +
                  shape.entries * 4;
    return shape;
}

static msm_shape best_shape(size_t piece, size_t point_bytes, unsigned scalar_bits, bool tables,
                            const msm_options *options) {
    msm_shape best = {0};
    double least = 0;
    for (int window = MSM_WINDOW_MIN; window <= MSM_WINDOW_MAX; window++) {
        if (options->window != MSM_AUTO && window != options->window)
            continue;
        msm_shape shape = shape_of(piece, point_bytes, scalar_bits, (unsigned)window, tables,
                                   options->affine_rounds);
        double cost = accumulation_cost(piece * shape.windows, shape.buckets, shape.affine_rounds) +
                      BUCKET * shape.buckets;
        if (best.window == 0 || cost < least) {
            best = shape;
            least = cost;
        }
    }
    best.bytes += options->split ? piece * (sizeof(scalar) + 2 * sizeof(uint32_t)) : 0;
    return best;
}

size_t msm_shape_tiles(const msm_shape *shape) {
    size_t digits = shape->piece * shape->windows;
    return digits / shape->tile + min_size(shape->bins, digits);
}

msm_shape msm_shape_narrow(const msm_shape *whole, size_t count, size_t point_bytes,
                           unsigned scalar_bits, const msm_options *options) {
    msm_shape narrow = best_shape(count, point_bytes, scalar_bits, false, options);
    size_t tiles = msm_shape_tiles(&narrow), room = msm_shape_tiles(whole);
    bool within = narrow.entries <= whole->entries && narrow.buckets <= whole->buckets &&
                  narrow.bins <= whole->bins && narrow.affine_rounds <= whole->affine_rounds &&
                  tiles <= room && tiles * narrow.tile <= room * whole->tile;
    return within && !whole->tables ? narrow : *whole;
}

// An entry keeps a point's index in 31 bits.
static bool fits(const msm_shape *shape, size_t budget) {
    return shape->bytes <= budget && shape->entries < INT32_MAX;
}

status msm_shape_choose(msm_shape *shape, size_t count, size_t point_bytes, unsigned scalar_bits,
                        const msm_options *options, size_t free_bytes, reason *why) {
    status validity = msm_validate(count, options, why);
    if (validity != STATUS_OK)
        return validity;
    if (options->memory_mib != MSM_AUTO)
        free_bytes = min_size(free_bytes, (size_t)options->memory_mib << 20);
    free_bytes /= max_size(options->memory_share, 1);
    // Scalars or wires stay on the card whatever else is cut up. The rest is for the allocator's
    // rounding.
    size_t fixed =
        count * (options->resident ? sizeof *options->wires : sizeof(scalar)) + free_bytes / 32;
    size_t budget = free_bytes > fixed ? free_bytes - fixed : 0;
    if (options->tables == 1 || (options->tables == MSM_AUTO && count >= TABLES_COUNT_MIN)) {
        *shape = best_shape(count, point_bytes, scalar_bits, true, options);
        if (fits(shape, budget))
            return STATUS_OK;
    }
    // Smaller pieces cost far less than uploading the points in every run.
    bool streams = count * point_bytes > budget / 2;
    for (size_t piece = count; options->tables != 1; piece = divide_up(piece, 2)) {
        *shape = best_shape(piece, point_bytes, scalar_bits, false, options);
        shape->streams = streams && piece < count;
        shape->bytes += streams ? 0 : (count - piece) * point_bytes;
        if (fits(shape, budget))
            return STATUS_OK;
        if (piece <= PIECE_MIN)
            break;
    }
    if (shape->entries >= INT32_MAX)
        return FAIL(why, STATUS_BAD_INPUT, "tables of %zu points need a window above %u bits",
                    count, shape->window);
    return FAIL(why, STATUS_NO_MEMORY, "this MSM needs %zu MiB on the GPU%s, and %zu MiB are free",
                divide_up(shape->bytes + fixed, 1 << 20), shape->tables ? " with tables" : "",
                free_bytes >> 20);
}
