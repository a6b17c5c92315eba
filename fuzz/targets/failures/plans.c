// Plans for a card's memory at sizes up to the largest, and estimates beside what is really taken.
#include <stdlib.h>

#include "curves/curves.h"
#include "engine/holdings.h"
#include "groth16/card_plan.h"
#include "msm/cpu_shape.h"
#include "msm/gpu_layout.h"
#include "targets/failures/statement.h"

enum { MIB = 1 << 20, SHARED_MEMORY_BYTES = 99 << 10 };

// From 0 to 2^log_max, evenly in the logarithm.
static size_t draw_size(rng *generator, unsigned log_max) {
    const size_t most = (size_t)1 << rng_below(generator, log_max + 1);
    return most - rng_next(generator) % (most / 2 + 1) * rng_below(generator, 2) - (most == 1);
}

static int draw_option(rng *generator, int least, int most) {
    return rng_below(generator, 2)
               ? MSM_AUTO
               : least + (int)rng_below(generator, (uint32_t)(most - least + 1));
}

static void trace_shape(const msm_shape *shape) {
    FIGURES("an MSM on a card", shape->kept, shape->piece, shape->window, shape->pass_windows,
            shape->tables, shape->affine_rounds, shape->bins, shape->tile, shape->kept_bytes,
            shape->scratch_bytes);
}

static void check_shape(const msm_shape *shape, const msm_problem *problem) {
    const msm_options *options = &problem->options;
    const size_t digits = shape->piece * shape->pass_windows;
    memory_block scratch = {0};
    msm_lay_out(&scratch, shape, problem);
    trace_shape(shape);
    CHECK(scratch.used == shape->scratch_bytes && shape->kept <= problem->count);
    CHECK(shape->kept_bytes >=
          shape->kept * problem->point_bytes * (shape->tables ? shape->windows : 1));
    CHECK(options->window == MSM_AUTO || options->window == (int)shape->window);
    CHECK(options->tables == MSM_AUTO || options->tables == shape->tables);
    CHECK(options->affine_rounds == MSM_AUTO ||
          options->affine_rounds == (int)shape->affine_rounds);
    CHECK(shape->affine_rounds <= MSM_AFFINE_ROUNDS_MAX);
    CHECK(shape->window * shape->windows >= problem->scalar_bits);
    CHECK(shape->pass_windows * msm_shape_passes(shape) >= shape->windows);
    CHECK(shape->piece * msm_shape_pieces(shape, problem->count) >= problem->count);
    // Each bucket that has a digit is padded to a whole group.
    CHECK(shape->entries + min_size(shape->buckets, digits) ==
          digits + (min_size(shape->buckets, digits) << shape->affine_rounds));
    CHECK(shape->entries < INT32_MAX);
    CHECK((size_t)shape->bins << shape->fine_bits >= shape->buckets);
    CHECK(msm_shape_tiles(shape) * shape->tile >= digits);
    CHECK(8 * (shape->tile + shape->bins) + 4 <= SHARED_MEMORY_BYTES);
}

static void plan_one_msm(subject *on, rng *generator) {
    const group_math *group = &cpu_curve_of(on->curve)->groups[rng_below(generator, GROUP_COUNT)];
    msm_problem problem = {draw_size(generator, MSM_LOG_MAX), group->point_bytes,
                           group->scalars->bits};
    msm_options *options = &problem.options;
    options->window = draw_option(generator, MSM_WINDOW_MIN, MSM_WINDOW_MAX);
    options->tables = draw_option(generator, 0, 1);
    options->affine_rounds = draw_option(generator, 0, MSM_AFFINE_ROUNDS_MAX);
    options->memory_mib = draw_option(generator, 0, 4096);
    options->resident = options->split = rng_below(generator, 2);
    const size_t free_bytes = draw_size(generator, 20) * MIB, usable = gpu_usable_bytes(free_bytes),
                 scalars = options->resident ? 0 : problem.count * sizeof(scalar);
    size_t budget = options->memory_mib == MSM_AUTO
                        ? usable
                        : min_size(usable, (size_t)options->memory_mib * MIB);
    CHECK(usable <= free_bytes && free_bytes - usable <= min_size(free_bytes / 16, 1 << 30));
    if (rng_below(generator, 4) == 0) {
        options->room.kept_bytes = draw_size(generator, 36);
        options->room.scratch_bytes = 1 + draw_size(generator, 36);
        budget = scalars + options->room.kept_bytes + options->room.scratch_bytes;
    }
    trace("%zu points in %zu bytes", problem.count, budget);
    msm_shape shape;
    const status outcome = msm_shape_choose(&shape, &problem, usable, &on->why);
    if (outcome == STATUS_OK) {
        check_shape(&shape, &problem);
        CHECK(scalars + shape.kept_bytes + shape.scratch_bytes <= budget);
        const msm_shape narrow = msm_shape_narrow(&shape, &problem, shape.piece / 64 + 1);
        trace_shape(&narrow);
        CHECK(narrow.piece > shape.piece / 64 &&
              pass_bytes(&narrow, group->point_bytes) <= pass_bytes(&shape, group->point_bytes));
    } else if (outcome == STATUS_BAD_INPUT) {
        CHECK(options->tables == 1 && strstr(on->why.text, "need a window above"));
    } else {
        // What it says that it needs is the least, so that cannot fit.
        expect_refused(outcome, STATUS_NO_MEMORY, "this MSM needs", &on->why);
        trace_shape(&shape);
        CHECK(options->room.scratch_bytes ||
              scalars + shape.kept_bytes + shape.scratch_bytes > budget);
    }
}

// Pippenger's method, in additions: each window adds every point once, and every bucket twice.
static double additions(size_t count, unsigned bits, unsigned window) {
    return (double)divide_up(bits, window) * (double)(count + ((size_t)1 << window));
}

static void expect_near_best(size_t count, unsigned bits, unsigned window, double most) {
    for (unsigned other = MSM_WINDOW_MIN; other <= MSM_WINDOW_MAX; other++)
        if (additions(count, bits, window) > most * additions(count, bits, other))
            fault("%zu points get a window of %u, where %u is far better", count, window, other);
}

// With room to spare, the choice of a shape is only a matter of speed.
static void plan_for_speed(subject *on, rng *generator) {
    const group_math *group = &cpu_curve_of(on->curve)->groups[GROUP_G1];
    const unsigned bits = group->scalars->bits;
    const size_t count = 4096 + draw_size(generator, 24), threads = 1 + draw_size(generator, 6);
    cpu_shape cpu = cpu_shape_choose(group, count, 1, MSM_WINDOW_MIN, MSM_WINDOW_MAX);
    expect_near_best(count, bits, cpu.window, 1.35);
    CHECK(cpu.slices == 1);
    FIGURES("an MSM on a core", cpu.window, cpu.sets, cpu_shape_buckets(cpu.window));
    cpu = cpu_shape_choose(group, count, threads, MSM_WINDOW_MIN, MSM_WINDOW_MAX);
    expect_near_best(count / cpu.slices, bits, cpu.window, 2);
    CHECK(2 * divide_up(cpu.windows, cpu.sets) * cpu.slices > threads && "most threads have work");
    FIGURES("an MSM on cores", cpu.window, cpu.sets, cpu.slices);

    const msm_problem problem = {
        count, group->point_bytes, bits, {MSM_AUTO, 0, MSM_AUTO, MSM_AUTO}};
    msm_shape gpu;
    expect(msm_shape_choose(&gpu, &problem, (size_t)1 << 40, &on->why), &on->why);
    expect_near_best(count, bits, gpu.window, 1.35);
    trace_shape(&gpu);
    CHECK(gpu.kept == count && gpu.piece == count && msm_shape_passes(&gpu) == 1);
    CHECK(count > 1 << 16 || gpu.affine_rounds == 0);
    CHECK(count < 1 << 22 || gpu.affine_rounds > 0);
}

void plan_msm(subject *on, rng *generator) {
    for (size_t left = 1 + choose(&on->input, 256); left > 0; left--) {
        plan_one_msm(on, generator);
        plan_for_speed(on, generator);
    }
}

static key_size draw_key(const cpu_curve *curve, unsigned log_n, rng *generator) {
    const size_t rows = (size_t)1 << log_n;
    key_size size = {curve, rows / 2 + 1 + rng_below(generator, (uint32_t)rows), 1, log_n};
    size.variables = min_size(size.variables, 1 << MSM_LOG_MAX);
    for (query_id query = 0; query < QUERIES; query++)
        size.points[query] = query == QUERY_H ? rows : size.variables - 1;
    return size;
}

static void check_card_plan(const card_plan *plan, const key_size *size,
                            const prover_options *options, size_t budget) {
    size_t bytes = plan->shared_bytes, streamed = 0;
    reason why;
    CHECK(options->tables || !plan->tables);
    for (query_id query = 0; query < QUERIES; query++) {
        const group_math *group = &size->curve->groups[query_group(query)];
        msm_problem sum = {size->points[query], group->point_bytes, group->scalars->bits,
                           prover_sum_options(size, options, query)};
        msm_shape shape;
        if (!prover_has(options, query))
            continue;
        sum.options.room = plan->sums[query];
        sum.options.tables = plan->tables && query == QUERY_H;
        expect(msm_shape_choose(&shape, &sum, 0, &why), &why);
        CHECK(!plan->shared_bytes || plan->front_bytes + shape.scratch_bytes <= plan->shared_bytes);
        bytes += shape.kept_bytes + (plan->shared_bytes ? 0 : shape.scratch_bytes);
        streamed += sum.count - shape.kept;
        FIGURES("a sum's room", plan->sums[query].kept_bytes, plan->sums[query].scratch_bytes);
    }
    CHECK(bytes <= plan->bytes && plan->bytes <= budget);
    FIGURES("a card's plan", plan->bytes, plan->shared_bytes, plan->streamed_bytes, plan->tables);
    CHECK((plan->streamed_bytes > 0) == (streamed > 0 || plan->streams_rows));
}

// Whatever is at least the least will do.
void plan_card(subject *on, rng *generator) {
    key_size size =
        draw_key(cpu_curve_of(on->curve), 1 + (unsigned)choose(&on->input, 27), generator);
    const uint64_t bits = choose(&on->input, 256);
    prover_options options = {bits & 8 ? 1 << QUERY_H : 0, bits & 1, bits & 2, bits & 4};
    const size_t rows = (size_t)1 << size.log_n;
    if (bits & 16)
        size.rows = (matrices_size){rows, {4 * rows, 2 * rows}, 100};
    const size_t least = card_plan_least_bytes(&size, &options);
    card_plan plan;
    for (size_t budget = least; budget < 64 * least; budget += budget - least + least / 32) {
        trace("2^%u rows in %zu bytes", size.log_n, budget);
        expect(card_plan_make(&plan, &size, &options, budget, &on->why), &on->why);
        check_card_plan(&plan, &size, &options, budget);
    }
    expect(card_plan_make(&plan, &size, &options, SIZE_MAX / 2, &on->why), &on->why);
    CHECK(plan.streamed_bytes == 0 && !plan.shared_bytes == options.streams);
    CHECK(plan.tables == (options.tables && prover_has(&options, QUERY_H) && rows >= 1024));
    expect_refused(card_plan_make(&plan, &size, &options, least - 1, &on->why), STATUS_NO_MEMORY,
                   "MiB are free", &on->why);
}

// Mappings are whole pages, and each plan has a head.
static void expect_near(const char *what, size_t estimate, size_t taken, size_t slack) {
    trace("%s is put at %zu bytes, and takes %zu", what, estimate, taken);
    if (HAVE_ASAN && (taken > estimate + slack || estimate > taken + slack))
        fault("%s was put at %zu bytes, and takes %zu", what, estimate, taken);
}

// Opening a prover only copies the key, so its points need not be real.
void weigh_prover(subject *on, rng *generator) {
    const key_size size =
        draw_key(cpu_curve_of(on->curve), 8 + (unsigned)choose(&on->input, 9), generator);
    prover_options options = {.streams = choose(&on->input, 2)};
    proving_key key = {{size.curve, .inputs = 1}, .variables = size.variables, .log_n = size.log_n};
    char *points = calloc((size_t)2 << size.log_n, POINT_BYTES_MAX);
    CHECK(points);
    for (query_id query = 0; query < QUERIES; query++)
        key.queries[query] = (key_query){points, NULL, size.points[query]};
    card_plan plan = {0};
    if (on->stages->device) {
        options.card_bytes = card_plan_least_bytes(&size, &options) << choose(&on->input, 8);
        expect(card_plan_for(&plan, &size, &options, on->stages->device, &on->why), &on->why);
    }
    prover *opened;
    readings facts = {0};
    const size_t before = held_bytes();
    expect(prover_open(&opened, &key, on->stages, &options, &on->why), &on->why);
    const size_t taken = held_bytes() - before;
    prover_describe(opened, &facts);
    prover_close(opened);
    free(points);
    if (on->stages->device) {
        // The emulator's card is the heap, where each sum also keeps its last terms. A plan leaves
        // room for wires, which this key lacks.
        expect_near("a card's plan", plan.bytes + QUERIES * (64 << 10), taken,
                    (256 << 10) + taken / 32);
        CHECK(expect_reading(&facts, "card_mib", true) == (double)divide_up(plan.bytes, MIB));
        CHECK(expect_reading(&facts, "streamed_mib", plan.streamed_bytes > 0) ==
              (double)divide_up(plan.streamed_bytes, MIB));
    } else {
        expect_near("a prover", prover_synthesis_bytes(&size, &options), taken, 48 << 10);
        // What does not grow with the key is left out of the rough figure.
        const size_t fixed = prover_synthesis_bytes(&(key_size){size.curve}, &options);
        expect_near("roughly, a prover", prover_host_bytes(size.variables, size.log_n) + fixed,
                    taken, taken / 2);
    }
}
