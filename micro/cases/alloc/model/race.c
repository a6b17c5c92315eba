#include "cases/alloc/model/race.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "cases/alloc/model/places.h"
#include "cases/alloc/model/trial.h"
#include "ref/alloc/clocks.h"

enum { TAG_BYTES = 8 };

typedef struct {
    uint8_t *start;
    size_t size;
    uint64_t tag;
    const life *kind;
} tagged_block;

typedef struct {
    _Alignas(64) unsigned number;
    rng generator;
    pthread_t thread;
    int timer;
} racer;

static const race_scene *scene;
static racer racers[CROWD_MAX];
static atomic_bool over;
static atomic_uint have_called;
static pthread_barrier_t all_alive;
static struct {
    atomic_bool busy; // a thread that finds it so goes without
    tagged_block block;
} shelf[SHELF_MAX];

static void write_tags(const tagged_block *block) {
    memcpy(block->start, &block->tag, TAG_BYTES);
    if (block->size >= 2 * TAG_BYTES)
        memcpy(block->start + block->size - TAG_BYTES, &block->tag, TAG_BYTES);
}

// As far as they lie within `size` bytes.
static bool has_tags(const tagged_block *block, size_t size) {
    return (size < TAG_BYTES || memcmp(block->start, &block->tag, TAG_BYTES) == 0) &&
           (block->size < 2 * TAG_BYTES || size < block->size ||
            memcmp(block->start + block->size - TAG_BYTES, &block->tag, TAG_BYTES) == 0);
}

// Small blocks are seldom asked about, since the threads should mostly be in malloc and free.
static bool has_room(const tagged_block *block) {
    enum { ALWAYS_FROM = 8 << 10 };
    if (!trial.table->usable_size || block->kind->has[BIRTH] >= BY_OPERATOR ||
        (block->size < ALWAYS_FROM && block->tag % 8 != 0))
        return true;
    const size_t usable = trial.table->usable_size(block->start);
    return usable >= block->size && usable <= PTRDIFF_MAX;
}

// The block holds what the call must leave in it: its old tags, or calloc's zeros.
static void obtain(tagged_block *block, alloc_call call, uint64_t tag) {
    size_t size = call_bytes(call);
    bool has_contents = block->start || call.kind == CALL_CALLOC;
    block->start = alloc_call_perform(trial.table, call, block->start);
    const char *fault = !block->start ? "gave NULL"
                        : (uintptr_t)block->start & (alloc_call_alignment(call, size) - 1)
                            ? "gave a misaligned block"
                        : !has_contents || has_tags(block, size) ? NULL
                        : call.kind == CALL_CALLOC               ? "gave bytes that are not zero"
                                                                 : "did not keep the contents";
    if (!fault && !has_room(&(tagged_block){block->start, size, tag, block->kind}))
        fault = "gave a block whose usable size is wrong";
    if (fault) {
        char text[2 * CALL_TEXT_SIZE];
        alloc_call_spell(text, call);
        stpcpy(stpcpy(text + strlen(text), " "), fault);
        block->start ? trial_fail("%s", text) : trial_refused(size, text);
    }
    block->size = size;
    block->tag = tag;
    write_tags(block);
}

static tagged_block make_block(racer *own) {
    uint64_t tag = rng_next(&own->generator);
    const life *kind =
        &scene->kinds[(scene->kind_by_thread ? own->number : tag >> 32) % RACE_KINDS];
    alloc_call call = life_birth(kind, max_size(life_block_size(kind, &own->generator), TAG_BYTES));
    tagged_block block = {NULL, call_bytes(call), 0, kind};
    obtain(&block, call, tag);
    return block;
}

static void check_block(const tagged_block *block) {
    if (!has_tags(block, block->size))
        trial_fail("the live block of %zu at %p was overwritten, or given out twice", block->size,
                   (void *)block->start);
    if (!has_room(block))
        trial_fail("the usable size of the live block of %zu at %p went wrong", block->size,
                   (void *)block->start);
}

static void end_block(tagged_block block) {
    if (!block.start)
        return;
    check_block(&block);
    for (size_t i = 0, first_size = block.size; i < scene->resizes; i++) {
        const uint64_t tag = rng_mix(block.tag);
        obtain(&block, (alloc_call){CALL_REALLOC, 0, TAG_BYTES + first_size * (5 + tag % 4) / 8},
               tag);
    }
    if (block.kind->has[RESIZE] != KEPT) {
        alloc_call call = life_resize(block.kind, RESIZE, block.size);
        obtain(&block,
               call_bytes(call) < TAG_BYTES ? (alloc_call){CALL_REALLOC, 0, TAG_BYTES} : call,
               rng_mix(block.tag));
    }
    void *left = alloc_call_perform(trial.table, life_death(block.kind, block.size), block.start);
    if (left)
        trial.table->free(left);
}

static tagged_block trade(racer *own, tagged_block given, bool takes) {
    __auto_type at = &shelf[rng_below(&own->generator, scene->shelf)];
    if (atomic_exchange_explicit(&at->busy, true, memory_order_acquire))
        return given;
    tagged_block taken = given;
    if (takes || !at->block.start) {
        taken = at->block;
        at->block = given;
    }
    atomic_store_explicit(&at->busy, false, memory_order_release);
    return taken;
}

static void take_turn(racer *own) {
    bool first = own->number == 1, one_way = scene->shared >= ONE_PRODUCER;
    bool produces = !one_way || first == (scene->shared == ONE_PRODUCER);
    bool consumes = !one_way || !produces;
    uint32_t count = 1 + rng_below(&own->generator, scene->burst);
    tagged_block held[count];
    for (uint32_t i = 0; i < count; i++) {
        held[i] = produces ? make_block(own) : (tagged_block){0};
        if (scene->shared != OWN_BLOCKS)
            held[i] = trade(own, held[i], consumes);
    }
    for (uint32_t left = count; left > 0; left--) {
        tagged_block *chosen =
            &held[scene->frees_in_order ? left - 1 : rng_below(&own->generator, left)];
        end_block(*chosen);
        *chosen = held[left - 1];
    }
    // The other threads might go on for ever while the first has hung.
    if (own == &racers[0])
        watched_child_pulse();
    if (scene->trim_odds && rng_below(&own->generator, scene->trim_odds) == 0)
        trial.trim(0);
    if (scene->leap_odds && rng_below(&own->generator, scene->leap_odds) == 0)
        clocks_leap(rng_next(&own->generator));
}

// Its first call and its exit are the rare paths that it is there for.
static void *live_briefly(void *opaque) {
    enum { ODDS = 8 };
    racer *own = opaque;
    delay_settings delays = {scene->delays.pause_us, scene->delays.interval_us / 2, ODDS};
    own->timer = delays_begin(delays, rng_next(&own->generator));
    for (uint32_t turns = 1 + rng_below(&own->generator, 3); turns > 0; turns--)
        take_turn(own);
    return NULL;
}

static void take_set_turns(racer *own) {
    end_block(make_block(own));
    have_called++;
    pthread_barrier_wait(&all_alive);
    own->timer = delays_begin(scene->delays, rng_next(&own->generator));
    for (unsigned turn = 0; turn < scene->turns && !delays_are_over(); turn++)
        take_turn(own);
    delays_end(own->timer);
    trial_progress();
    pthread_barrier_wait(&all_alive);
}

static void fork_and_go_on(void);

static void *run_racer(void *opaque) {
    racer *own = opaque;
    if (scene->turns) {
        take_set_turns(own);
    } else if (own->number <= scene->brief) {
        while (!over) {
            pthread_join(start_thread(live_briefly, own), NULL);
            delays_end(own->timer);
            // What it left behind has no thread meanwhile.
            if (scene->seed % 2)
                usleep(rng_below(&own->generator, 1000));
        }
    } else {
        const bool forks = scene->forks_twice && own->number + 1 == scene->threads;
        own->timer =
            delays_begin(forks ? (delay_settings){0} : scene->delays, rng_next(&own->generator));
        while (!over) {
            take_turn(own);
            if (forks)
                fork_and_go_on();
        }
        delays_end(own->timer);
    }
    return NULL;
}

static void clear_shelf(void) {
    for (size_t i = 0; i < scene->shelf; i++) {
        if (shelf[i].busy) // in a fork's child
            continue;
        end_block(shelf[i].block);
        shelf[i].block.start = NULL;
    }
}

static void *take_both_roles(void *unused) {
    for (unsigned turn = 0; turn < 4; turn++)
        take_turn(&racers[turn % 2]);
    return unused;
}

static void go_on_in_child(void *unused) {
    take_both_roles(unused);
    pthread_join(start_thread(take_both_roles, NULL), NULL);
    clear_shelf();
}

static void fork_and_go_on(void) {
    enum { CHILD_PATIENCE_MS = 5000 };
    trial_require(trial_apart(go_on_in_child, NULL, CHILD_PATIENCE_MS));
}

static size_t largest_block(const race_scene *of) {
    size_t largest = 0;
    for (const life *kind = of->kinds; kind < of->kinds + RACE_KINDS; kind++)
        largest = max_size(largest, life_largest_block(kind));
    return largest;
}

// Large blocks get longer, since one turn may copy megabytes.
static void race_for_a_while(void *unused) {
    enum { CPU_NS = 3000000, LONGEST_NS = 15000000, CALLS_BETWEEN_LOOKS = 128, LARGE = 64 << 10 };
    const bool is_costly = largest_block(scene) > LARGE;
    (void)unused;
    for (uint64_t start = clock_cpu_ns(); clock_cpu_ns() - start < CPU_NS; trial_progress()) {
        for (unsigned calls = 0; calls < CALLS_BETWEEN_LOOKS; calls += scene->burst + 8) {
            take_turn(&racers[0]);
            if (is_costly && clock_cpu_ns() - start > LONGEST_NS)
                break;
        }
        if (scene->forks)
            fork_and_go_on();
    }
}

static void describe_scene(void) {
    static const char *const sharings[SHARINGS] = {"", ", swapping blocks", ", with one producer",
                                                   ", with one consumer"};
    char calls[RACE_KINDS][CALL_TEXT_SIZE];
    bool resizes = scene->resizes > 0;
    for (size_t i = 0; i < RACE_KINDS; i++) {
        const life *kind = &scene->kinds[i];
        alloc_call_spell(calls[i], life_birth(kind, max_size(kind->size, TAG_BYTES)));
        resizes |= kind->has[RESIZE] != KEPT;
    }
    trial_doing("%s, %s%s%s%s%s on %u threads at once%s%s", calls[0], calls[1],
                resizes ? ", realloc" : "", scene->trim_odds ? ", malloc_trim" : "",
                scene->forks_twice ? ", fork on two threads"
                : scene->forks     ? ", fork"
                                   : "",
                scene->leap_odds ? ", pauses" : "", scene->threads, sharings[scene->shared],
                scene->brief ? ", as threads come and go" : "");
}

static void *precede_heir(void *barrier) {
    trial.table->free(trial.table->malloc(TAG_BYTES));
    pthread_barrier_wait(barrier);
    return NULL;
}

// These are the newest threads when they exit, so their heirs get the highest numbers to reuse.
static void make_way_for_heirs(void) {
    const unsigned first = scene->threads - scene->heirs;
    pthread_barrier_t together;
    while (have_called < first - 1)
        usleep(100);
    pthread_barrier_init(&together, NULL, scene->heirs);
    for (unsigned i = first; i < scene->threads; i++)
        racers[i].thread = start_thread(precede_heir, &together);
    for (unsigned i = first; i < scene->threads; i++)
        pthread_join(racers[i].thread, NULL);
    pthread_barrier_destroy(&together);
}

void race_run(const race_scene *wanted) {
    scene = wanted;
    over = false;
    have_called = 0;
    describe_scene();
    places_unpin();
    pthread_barrier_init(&all_alive, NULL, scene->threads);
    for (unsigned i = 0; i < scene->threads; i++) {
        if (i == scene->threads - scene->heirs)
            make_way_for_heirs();
        racers[i] = (racer){i, rng_stream(scene->seed, i)};
        if (i > 0)
            racers[i].thread = start_thread(run_racer, &racers[i]);
    }
    size_t live_bytes = largest_block(scene) * (scene->shelf + scene->threads * scene->burst);
    if (scene->turns) {
        take_set_turns(&racers[0]);
    } else {
        int timer = delays_begin(scene->forks ? (delay_settings){0} : scene->delays, scene->seed);
        race_for_a_while(NULL);
        if (scene->exits)
            exit(0);
        if (scene->follows_growth)
            trial_judge_growth(&(repeated_work){race_for_a_while, NULL, 1, live_bytes, 256 << 10});
        else
            race_for_a_while(NULL);
        delays_end(timer);
    }
    over = true;
    for (unsigned i = 1; i < scene->threads; i++)
        pthread_join(racers[i].thread, NULL);
    clear_shelf();
    pthread_barrier_destroy(&all_alive);
}

static void run_scene(void *wanted) {
    race_run(wanted);
}

void race_apart(race_scene wanted) {
    trial_require(trial_apart(run_scene, &wanted, 0));
}

race_scene race_draw(const life_range *range, rng *generator) {
    enum { HELD_BYTES = 1 << 20, USUAL_BURST_MAX = 512 };
    life_range usable = *range;
    usable.allows[ALIGNMENT] &= (1U << AT_2M) - 1;
    usable.allows[RESIZE] &= rng_below(generator, 3) ? 1U << KEPT : (1U << GROWN_IN_VAIN) - 1;
    usable.allows[RESIZE_AGAIN] = 1 << KEPT;
    // Every other call shares malloc's paths, and malloc reaches them soonest.
    if (rng_below(generator, 2))
        usable.allows[BIRTH] = 1 << CALL_MALLOC;
    if (rng_below(generator, 4))
        usable.allows[SPREAD] = 1 << ONE_SIZE;
    race_scene drawn = {rng_next(generator)};
    for (size_t i = 0; i < RACE_KINDS; i++)
        drawn.kinds[i] =
            i && rng_below(generator, 2) ? drawn.kinds[0] : life_draw(&usable, generator);
    size_t fitting = max_size(HELD_BYTES / largest_block(&drawn), 3);
    drawn.threads = 3 + rng_below(generator, 4);
    drawn.brief = rng_below(generator, 3) ? 0 : 2;
    drawn.burst = (unsigned)min_size(USUAL_BURST_MAX >> rng_below(generator, 8), fitting);
    drawn.shelf = (unsigned)min_size(SHELF_MAX >> 2 * rng_below(generator, 5), fitting);
    drawn.shared = (sharing)rng_below(generator, SHARINGS + 1);
    drawn.shared = drawn.shared == SHARINGS ? SWAPPED : drawn.shared;
    drawn.kind_by_thread = rng_below(generator, 2);
    drawn.frees_in_order = rng_below(generator, 4) == 0;
    drawn.trim_odds = trial.trim && rng_below(generator, 6) == 0 ? 64 : 0;
    drawn.leap_odds = rng_below(generator, 4) == 0 ? 16 : 0;
    drawn.delays.pause_us = 50U << rng_below(generator, 3);
    drawn.delays.interval_us = rng_below(generator, 8) ? 20U << rng_below(generator, 3) : 0;
    drawn.delays.odds = 4U << 2 * rng_below(generator, 5);
    return drawn;
}

race_scene race_draw_below(unsigned band, rng *generator) {
    life_range range = trial_range();
    range.allows[SIZE] = 1U << rng_below(generator, band);
    return race_draw(&range, generator);
}

void race_small_blocks(rng *generator, unsigned scenes) {
    while (scenes-- > 0) {
        const race_scene drawn = race_draw_below(TO_8K, generator);
        race_run(&drawn);
    }
}
