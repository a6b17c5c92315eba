// Many blocks of a few kinds, replaced one at a time at random. A cohort's blocks come and go
// together, but these leave the heap in fragments, and keep missing the allocator's caches.
#include "base/clock.h"
#include "base/numbers.h"
#include "cases/alloc/clauses/clauses.h"
#include "cases/alloc/clauses/neighbours.h"
#include "cases/alloc/model/cohort.h"
#include "cases/alloc/model/places.h"
#include "cases/alloc/model/trial.h"
#include "ref/alloc/clocks.h"

enum { KINDS = 3, SLOTS_MAX = 1 << 13, LIVE_BYTES_MAX = 512 << 20 };

typedef struct {
    life kinds[KINDS]; // the first also gives the threads and the interlude
    uint32_t slots;
    bool combs; // at the start
    size_t steps;
    uint64_t cpu_ns; // after which it stops early
} churn_scene;

typedef struct {
    const churn_scene *scene;
    rng generator;
    size_t spent;
    uint8_t kind_of[SLOTS_MAX];
} churn;

// A call that may clear or copy its block counts for several steps.
static void make_call(churn *run, alloc_call call, uint32_t slot) {
    enum { BYTES_A_STEP = 16 << 10 };
    const bool touches_all =
        call.kind == CALL_CALLOC || call.kind == CALL_REALLOC || call.kind == CALL_REALLOCARRAY;
    run->spent += 1 + (touches_all ? min_size(call_bytes(call), LIVE_BYTES_MAX) / BYTES_A_STEP : 0);
    book_call(call, slot);
}

static void resize_block(churn *run, uint32_t slot, const life *kind) {
    const feature which =
        kind->has[RESIZE_AGAIN] != KEPT && rng_below(&run->generator, 2) ? RESIZE_AGAIN : RESIZE;
    const size_t size = book.blocks[slot].size;
    life by_any_amount = *kind;
    by_any_amount.seed = rng_next(&run->generator);
    make_call(run,
              life_resize(&by_any_amount, which,
                          2 * size < life_largest_block(kind)
                              ? size
                              : life_block_size(kind, &run->generator)),
              slot);
}

static void fill_slot(churn *run, uint32_t slot, uint32_t which) {
    const life *kind = &run->scene->kinds[run->kind_of[slot] = (uint8_t)which];
    make_call(run, life_birth(kind, life_block_size(kind, &run->generator)), slot);
}

static void empty_slot(churn *run, uint32_t slot) {
    if (book.blocks[slot].start)
        make_call(run, life_death(&run->scene->kinds[run->kind_of[slot]], book.blocks[slot].size),
                  slot);
}

// Leaves many holes of one kind that cannot merge, and then asks for as many blocks of the next.
static void comb(churn *run) {
    const uint32_t slots = run->scene->slots, first = rng_below(&run->generator, KINDS);
    for (uint32_t slot = 0; slot < slots; slot++)
        fill_slot(run, slot, first);
    for (uint32_t slot = 0; slot < slots; slot += 2)
        empty_slot(run, slot);
    for (uint32_t slot = 0; slot < slots; slot += 2)
        fill_slot(run, slot, (first + 1) % KINDS);
}

// The share of slots that are full drifts towards one that is drawn for the tide.
static void take_tide(void *opaque) {
    churn *run = opaque;
    const churn_scene *scene = run->scene;
    const uint32_t eighths_full = 1 + rng_below(&run->generator, 8);
    for (size_t end = run->spent + scene->slots + 64; run->spent < end;) {
        const uint32_t slot = rng_below(&run->generator, scene->slots);
        const life *kind = &scene->kinds[run->kind_of[slot]];
        const bool is_wanted = rng_below(&run->generator, 8) < eighths_full;
        const ledger_block *block = &book.blocks[slot];
        if (block->start && is_wanted && kind->has[RESIZE] != KEPT &&
            rng_below(&run->generator, 2)) {
            resize_block(run, slot, kind);
            continue;
        }
        empty_slot(run, slot);
        if (is_wanted)
            fill_slot(run, slot, rng_below(&run->generator, KINDS));
    }
}

static void open_scene(const churn_scene *scene) {
    char calls[KINDS][CALL_TEXT_SIZE];
    bool resizes = false;
    for (size_t i = 0; i < KINDS; i++) {
        alloc_call_spell(calls[i], life_birth(&scene->kinds[i], scene->kinds[i].size));
        resizes |= scene->kinds[i].has[RESIZE] != KEPT;
    }
    trial_doing("the random replacement%s of %u blocks like %s, %s and %s",
                resizes ? " and realloc" : "", scene->slots, calls[0], calls[1], calls[2]);
    places_pin(0);
    book_open(scene->slots, 16);
    book.samples = 0;
}

static void run_scene(void *opaque) {
    const churn_scene *scene = opaque;
    const life *lead = &scene->kinds[0];
    churn run = {scene, rng_stream(lead->seed, FEATURES)};
    open_scene(scene);
    if (scene->combs)
        comb(&run);
    while (run.spent < scene->steps && clock_cpu_ns() < scene->cpu_ns) {
        const uint64_t luck = rng_next(&run.generator);
        place_run(lead->has[luck % 2 ? BORN_ON : DIES_ON], take_tide, &run, luck / 2);
        if (lead->has[INTERLUDE] == TRIM)
            trial.trim(0);
        if (lead->has[INTERLUDE] == CLOCK_LEAP)
            clocks_leap(luck / 2);
    }
    book_check_all();
}

// A larger block that is likely to share a size class or a free list with the other.
static life sibling_of(life kind, rng *generator) {
    kind.size += 1 + (kind.size >> (2 + rng_below(generator, 4)));
    return kind;
}

static void repeat_tides(void *opaque) {
    const churn_scene *scene = opaque;
    churn run = {scene, rng_stream(scene->kinds[0].seed, FEATURES)};
    while (run.spent < scene->steps)
        take_tide(&run);
    for (uint32_t slot = 0; slot < scene->slots; slot++)
        empty_slot(&run, slot);
}

static void run_until_settled(void *opaque) {
    const churn_scene *scene = opaque;
    size_t largest = 0;
    for (size_t i = 0; i < KINDS; i++)
        largest = max_size(largest, life_largest_block(&scene->kinds[i]));
    open_scene(scene);
    trial_judge_growth(&(repeated_work){repeat_tides, opaque, 1, scene->slots * largest});
}

static churn_scene draw_scene(const life_range *range, rng *generator, uint32_t slots, bool combs) {
    churn_scene scene = {.slots = slots, .combs = combs};
    for (life *kind = scene.kinds; kind < scene.kinds + KINDS; kind++) {
        *kind = combs && kind > scene.kinds ? sibling_of(kind[-1], generator)
                                            : life_draw(range, generator);
        scene.slots = (uint32_t)min_size(scene.slots, LIVE_BYTES_MAX / life_largest_block(kind));
    }
    return scene;
}

static void churn_briefly(const life_range *whole, rng *generator, unsigned band, bool combs) {
    enum { STEPS = 3000, STEPS_A_SLOT = 6, CPU_NS = 50000000, COMB_SLOTS = 1200 };
    life_range range = *whole;
    range.allows[SIZE] = 1U << band | (rng_below(generator, 2) ? 1U << band >> 1 : 0);
    if (rng_below(generator, 2))
        range.allows[BORN_ON] = range.allows[DIES_ON] = 1 << MAIN_THREAD;
    if (combs) {
        range.allows[SIZE] = 1U << band;
        range.allows[BIRTH] &= 1 << CALL_MALLOC | 1 << CALL_POSIX_MEMALIGN;
        range.allows[ALIGNMENT] &= (1U << AT_2M) - 1;
        range.allows[SPREAD] = range.allows[RESIZE] = 1;
    }
    churn_scene scene = draw_scene(
        &range, generator, combs ? COMB_SLOTS : SLOTS_MAX >> rng_below(generator, 10), combs);
    scene.steps = STEPS + (combs ? 0 : STEPS_A_SLOT * scene.slots);
    scene.cpu_ns = CPU_NS;
    trial_require(trial_apart(run_scene, &scene, 0));
}

// A leak on one path, which only some sizes or neighbours take.
static void churn_repeatedly(const life_range *whole, rng *generator, unsigned band) {
    enum { STEPS = 1000, SLOTS = 8 };
    life_range range = *whole;
    range.allows[SIZE] = 1U << band;
    range.allows[ALIGNMENT] &= (1U << AT_2M) - 1;
    churn_scene scene = draw_scene(&range, generator, SLOTS, false);
    scene.steps = STEPS;
    trial_require(trial_apart(run_until_settled, &scene, 0));
}

// Until what happens at one free in two, such as an eviction from a cache, has happened 2^16 times.
static void churn_for_long(const life_range *whole, rng *generator, unsigned band) {
    enum { STEPS = 5 << 16, SLOTS = 256, CPU_NS = 1500000000 };
    life_range range = *whole;
    range.allows[SIZE] = 1U << band;
    range.allows[SPREAD] = 1 << MANY_SIZES;
    range.allows[BIRTH] = range.allows[ALIGNMENT] = range.allows[RESIZE] = range.allows[BORN_ON] =
        range.allows[DIES_ON] = range.allows[INTERLUDE] = 1;
    churn_scene scene = draw_scene(&range, generator, SLOTS, false);
    scene.steps = STEPS;
    scene.cpu_ns = CPU_NS;
    trial_require(trial_apart(run_scene, &scene, 0));
}

void model_churn(void) {
    enum { ROUNDS = 36 };
    rng generator = trial_stream(0);
    life_range range = trial_range();
    range.allows[ALIGNMENT] &= ~(1U << AT_64M);
    range.allows[DEATH] &= ~(1U << RESIZED_TO_NOTHING);
    range.allows[INTERLUDE] &= 1 << NO_INTERLUDE | 1 << TRIM | 1 << CLOCK_LEAP;
    range.allows[NUMBER] = range.allows[ORDER] = range.allows[ENDING] = 1;
    trial_need_memory((size_t)2 * LIVE_BYTES_MAX, "a heap in fragments");
    clocks_take_over();
    for (unsigned scene = 0; scene < ROUNDS * NO_BYTES; scene++)
        churn_briefly(&range, &generator, scene % NO_BYTES, scene / NO_BYTES % 2);
    for (unsigned scene = 0; scene < ROUNDS / 3 * NO_BYTES; scene++)
        churn_repeatedly(&range, &generator, scene % NO_BYTES);
    for (unsigned band = TO_1K; band < TO_40M; band++)
        churn_for_long(&range, &generator, band);
    churn_neighbours(&generator);
}
