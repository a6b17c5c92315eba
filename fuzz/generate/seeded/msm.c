#include "ref/msm.h"
#include "base/numbers.h"
#include "engine/abridge.h"
#include "generate/seeded/stages.h"
#include "generate/seeded/values.h"
#include "inject/failing_malloc.h"
#include "msm/gpu_shape.h"

// A wide scalar costs as much as fifty bits.
enum { POINTS_LOG_MAX = 14, WIDE_LOG_MAX = 9, WINDOW_MAX = 11, PIECES_LOG_MAX = 7 };
// Fewer are not cut up.
enum { STARVED_POINTS_MIN = 512 };
// The emulator takes ten times as long.
enum { EMULATED_POINTS_MAX = 128, EMULATED_WINDOW_MAX = 7, EMULATED_UNSPLIT_MAX = 1024 };
enum { ABRIDGED_POINTS_MAX = 64, ABRIDGED_WIDE_MAX = 2 };

typedef struct {
    group_id group;
    msm_options options;
    size_t count, wide, distinct;
    uint32_t spread;
    uint32_t one_in;    // of the scalars that are bits, one in this many is set
    size_t spare_wires; // that no point takes
} problem;

static void expect_refusals(subject *on, const msm_table *table) {
    static const msm_options wrong[] = {{MSM_WINDOW_MIN - 1},
                                        {MSM_WINDOW_MAX + 1},
                                        {MSM_AUTO, 0, MSM_AUTO - 1},
                                        {MSM_AUTO, 0, MSM_AFFINE_ROUNDS_MAX + 1}};
    void *plan;
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        CHECK(table->open(&plan, NULL, 0, &wrong[i], &on->why) == STATUS_BAD_INPUT);
    CHECK(table->open(&plan, NULL, ((size_t)1 << MSM_LOG_MAX) + 1, &(msm_options)MSM_AUTOMATIC,
                      &on->why) == STATUS_BAD_INPUT);
}

// Leaves a GPU so little memory that it must cut the work into about this many pieces and passes,
// or into as many as it can. If the points are many enough, it also uploads some anew in each run.
static void starve(const subject *on, problem *wanted, size_t parts) {
    const ref_group *group = &on->oracle->groups[wanted->group];
    wanted->options.tables = 0;
    const msm_problem whole = {wanted->count, ref_point_bytes(group),
                               (unsigned)mpz_sizeinbase(group->scalars->modulus, 2),
                               wanted->options};
    msm_shape shape;
    for (size_t bytes = SIZE_MAX;
         msm_shape_choose(&shape, &whole, bytes, &(reason){""}) == STATUS_OK;
         bytes = (shape.kept_bytes + shape.scratch_bytes) / 32 * 31) {
        wanted->options.room = (msm_room){shape.kept_bytes, shape.scratch_bytes};
        // After a split so few scalars are left that they seldom need the passes.
        size_t passes = wanted->options.split ? 1 : msm_shape_passes(&shape);
        if (msm_shape_pieces(&shape, wanted->count) * passes >= parts)
            return;
        if (!wanted->options.resident)
            shape.kept_bytes += wanted->count * sizeof(scalar);
    }
}

static problem choose_problem(subject *on) {
    problem made = {.group = (group_id)choose(&on->input, GROUP_COUNT), .one_in = 2};
    int window = MSM_WINDOW_MIN - 1 + (int)choose(&on->input, WINDOW_MAX - MSM_WINDOW_MIN + 2);
    window = on->emulated && window > EMULATED_WINDOW_MAX ? window - 4 : window;
    window = (int)abridged_to((size_t)window, on->emulated ? MSM_WINDOW_MIN + 1 : WINDOW_MAX);
    made.options =
        choose_msm_options(&on->input, made.group, window < MSM_WINDOW_MIN ? MSM_AUTO : window);
    if (is_abridged() && on->emulated) {
        trace("but with no tables or affine rounds");
        made.options.tables = made.options.affine_rounds = 0;
    }
    size_t count = made.count =
        abridged_to(choose_count(&on->input, POINTS_LOG_MAX), ABRIDGED_POINTS_MAX);
    if (on->emulated)
        made.count =
            1 + count % (made.options.tables ? EMULATED_POINTS_MAX / 8 : EMULATED_POINTS_MAX);
    made.wide = abridged_to(min_size(choose_count(&on->input, WIDE_LOG_MAX), made.count),
                            ABRIDGED_WIDE_MAX);
    CHECK(made.wide > 0);
    made.distinct = 1 + choose(&on->input, made.wide);
    made.spread = 1 + (uint32_t)choose(&on->input, MULTIPLE_MAX);
    size_t cap = choose(&on->input, 32);
    made.options.threads = cap < 4 ? cap : 0;
    if (choose(&on->input, 2)) {
        made.spare_wires = choose(&on->input, 256);
        made.options.split = made.options.resident = true;
    }
    size_t pieces_log = choose(&on->input, on->emulated ? 4 * PIECES_LOG_MAX : 2 * PIECES_LOG_MAX);
    if (!on->stages->pin || is_abridged() || pieces_log == 0 || pieces_log > PIECES_LOG_MAX)
        return made;
    count = max_size(count, STARVED_POINTS_MIN + count % STARVED_POINTS_MIN);
    // The emulator can afford that many points only if nearly all of them are dropped at once.
    if (on->emulated) {
        made.options.window = MSM_WINDOW_MIN;
        made.options.split |= count > EMULATED_UNSPLIT_MAX;
        made.one_in += (uint32_t)count / EMULATED_POINTS_MAX;
    }
    made.count = count;
    starve(on, &made, (size_t)1 << pieces_log);
    trace("with %zu bytes to keep and %zu of scratch space, window %d and split %d",
          made.options.room.kept_bytes, made.options.room.scratch_bytes, made.options.window,
          made.options.split);
    return made;
}

// Every number below `count` once: shuffled, or else in order.
static uint32_t *draw_wires(size_t count, bool shuffled, rng *generator) {
    uint32_t *wires = zeroed(count, sizeof *wires);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = shuffled ? rng_below(generator, i + 1) : i;
        wires[i] = wires[other];
        wires[other] = i;
    }
    return wires;
}

// `multiples` and `scalars` are by wire.
static void check_plan(subject *on, const problem *wanted, void *plan, const long *multiples,
                       const scalar *scalars, size_t wires) {
    const msm_table *table = on->stages->msm[wanted->group];
    const witness_table *witness = on->stages->witness;
    const scalar *loaded = scalars;
    void *holder = NULL;
    if (wanted->options.resident) {
        expect(witness->open(&holder, wires, NULL, &on->why), &on->why);
        expect(witness->load(holder, &loaded, scalars, false, &on->why), &on->why);
    }
    expect(table->load(plan, loaded, &on->why), &on->why);
    expect(ref_msm_check_loaded(&on->oracle->groups[wanted->group], table, plan,
                                wanted->options.split, multiples, scalars, wires, &on->why),
           &on->why);
    readings facts = {0};
    table->describe(plan, &facts);
    CHECK(facts.count > 0);
    for (size_t i = 0; i < facts.count; i++)
        trace("  %s: %g", facts.items[i].name, facts.items[i].value);
    if (holder)
        witness->close(holder);
}

void fuzz_seeded_msm(subject *on, rng *generator) {
    problem wanted = choose_problem(on);
    const ref_group *group = &on->oracle->groups[wanted.group];
    const msm_table *table = on->stages->msm[wanted.group];
    bool wired = wanted.options.resident;
    size_t count = wanted.count, all = count + wanted.spare_wires, bytes = ref_point_bytes(group);
    trace("%zu points up to %u G%s; %zu scalars take %zu wide values, and the rest are bits", count,
          wanted.spread, wired ? ", on shuffled wires" : "", wanted.wide, wanted.distinct);
    CHECK(count > 0);
    expect_refusals(on, table);
    uint32_t *wires = draw_wires(all, wired, generator);
    wanted.options.wires = wired ? wires : NULL;
    char *points = zeroed(count, bytes);
    long *multiples = zeroed(all, sizeof *multiples);
    scalar *scalars = zeroed(all, sizeof *scalars),
           *values = draw_edges(group->scalars, wanted.distinct, generator);
    // In pieces, the wide scalars come at both ends, so that the last has some too.
    for (size_t i = 0; i < all; i++) {
        if (i < count) {
            multiples[wires[i]] = (long)rng_below(generator, 2 * wanted.spread + 1) - wanted.spread;
            memcpy(points + i * bytes, small_point(on->curve, wanted.group, multiples[wires[i]]),
                   bytes);
        }
        size_t rank = wanted.options.room.scratch_bytes ? (i + wanted.wide / 2) % count : i;
        scalars[wires[i]] = rank < wanted.wide
                                ? values[rank % wanted.distinct]
                                : (scalar){{rng_below(generator, wanted.one_in) == 1}};
    }
    void *plan;
    if (SURVIVES(table->open(&plan, points, count, &wanted.options, &on->why), &on->why)) {
        check_plan(on, &wanted, plan, multiples, scalars, all);
        table->close(plan);
    }
    free(values);
    free(scalars);
    free(multiples);
    free(points);
    free(wires);
}
