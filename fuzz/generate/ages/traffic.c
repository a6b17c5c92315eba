#include "generate/ages/traffic.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "base/rng.h"
#include "base/system/preload.h"
#include "engine/target.h"
#include "generate/ages/multitudes.h"
#include "generate/ages/numbered.h"
#include "ref/alloc/delays.h"
#include "ref/alloc/growth.h"

enum { THREADS_MAX = 6, BURST_MAX = 512, SHELF_MAX = 256, HELD_BYTES = 1 << 20 };
typedef enum { BY_MALLOC, BY_CALLOC, BY_POSIX_MEMALIGN, BIRTHS } birth;
typedef enum { OWN_BLOCKS, SWAPPED, FIRST_PRODUCES, FIRST_CONSUMES, SHARINGS } sharing;

typedef struct {
    _Alignas(64) rng generator;
    pthread_t id;
    int timer;
} actor;

static struct {
    birth born;
    sharing shared;
    size_t size, alignment, threads, burst, shelf;
    bool sizes_vary, resizes, trims, threads_are_brief;
    delay_settings delays;
} plan;

static bool has_birth[BIRTHS], has_realloc;
static actor actors[THREADS_MAX];
static atomic_bool is_over;
static struct {
    atomic_bool is_busy; // a thread that finds it so goes without
    numbered_block block;
} shelf[SHELF_MAX];

void traffic_prepare(void) {
    has_birth[BY_CALLOC] = preload_provides(given_library(), "calloc");
    has_birth[BY_POSIX_MEMALIGN] = preload_provides(given_library(), "posix_memalign");
    has_realloc = preload_provides(given_library(), "realloc");
    delays_install();
}

// Stored inputs depend on this.
static void read_plan(const call_step *step) {
    static const birth births[] = {BY_MALLOC, BY_MALLOC, BY_CALLOC, BY_POSIX_MEMALIGN};
    const unsigned calls = step->slot[0], scale = step->slot[1];
    const size_t size = max_size(step_size(step) % (1 << 23), 8),
                 fitting = max_size(HELD_BYTES / size, 3);
    plan = (__typeof__(plan)){.born = has_birth[births[calls % 4]] ? births[calls % 4] : BY_MALLOC,
                              .shared = (sharing)(calls / 4 % SHARINGS),
                              .sizes_vary = calls & 16,
                              .resizes = calls & 32 && has_realloc,
                              .trims = calls / 64 == 1,
                              .threads_are_brief = calls / 64 == 2,
                              .size = size,
                              .alignment = (size_t)16 << step->alignment % 9,
                              .threads = 1 + scale % THREADS_MAX,
                              .burst = min_size(BURST_MAX >> scale / THREADS_MAX % 8, fitting),
                              .shelf = min_size(SHELF_MAX >> 2 * (scale / 48 % 5), fitting)};
    for (size_t i = 0; i < THREADS_MAX; i++)
        actors[i].generator = rng_stream(step->alignment, i);
}

static void trace_plan(const char *manner) {
    static const char *const births[BIRTHS] = {"malloc", "calloc", "posix_memalign"};
    static const char *const sharings[SHARINGS] = {"each frees its own", "they swap them",
                                                   "the first allocates, and the others free",
                                                   "the first frees, and the others allocate"};
    trace("%zu thread%s, %s: bursts of up to %zu x %s of %s%zu bytes%s%s; %s", plan.threads,
          plan.threads > 1 ? "s" : "", manner, plan.burst, births[plan.born],
          plan.sizes_vary ? "up to " : "", plan.size, plan.resizes ? ", with realloc" : "",
          plan.trims ? ", with malloc_trim" : "", sharings[plan.shared]);
}

static numbered_block make_block(actor *own) {
    const uint64_t luck = rng_next(&own->generator);
    const size_t size = plan.sizes_vary
                            ? 8 + rng_scale((uint32_t)(luck >> 32), (uint32_t)plan.size - 7)
                            : plan.size;
    uint32_t *start = NULL;
    if (plan.born != BY_POSIX_MEMALIGN)
        start = plan.born == BY_CALLOC ? calloc(1, size) : malloc(size);
    else if (posix_memalign((void **)&start, plan.alignment, size) != 0)
        start = NULL;
    if (start && plan.born == BY_CALLOC && (start[0] || start[size / 4 - 1]))
        fault("calloc(1, %zu) gave bytes that are not zero", size);
    return numbered_take(start, size, (uint32_t)luck, false);
}

static void end_block(numbered_block block) {
    if (block.start && plan.resizes) {
        const size_t size = block.number % 2 ? (size_t)block.words * 8 : max_size(block.words, 4);
        numbered_check(&block);
        uint32_t *moved = realloc(block.start, size);
        if (moved && moved[0] != ~block.number)
            fault("realloc(p, %zu) did not keep the contents", size);
        const numbered_block resized = numbered_take(moved, size, block.number, false);
        block = moved ? resized : block;
    }
    numbered_free(&block);
}

static numbered_block trade(actor *own, numbered_block given, bool takes) {
    __auto_type at = &shelf[rng_below(&own->generator, (uint32_t)plan.shelf)];
    if (atomic_exchange_explicit(&at->is_busy, true, memory_order_acquire))
        return given;
    numbered_block taken = given;
    if (takes || !at->block.start) {
        taken = at->block;
        at->block = given;
    }
    atomic_store_explicit(&at->is_busy, false, memory_order_release);
    return taken;
}

static void take_turn(actor *own) {
    const bool is_one_way = plan.shared >= FIRST_PRODUCES && plan.threads > 1,
               produces = !is_one_way || (own == actors) == (plan.shared == FIRST_PRODUCES);
    const uint32_t count = 1 + rng_below(&own->generator, (uint32_t)plan.burst);
    numbered_block held[BURST_MAX];
    for (uint32_t i = 0; i < count; i++) {
        held[i] = produces ? make_block(own) : (numbered_block){0};
        if (plan.shared != OWN_BLOCKS)
            held[i] = trade(own, held[i], !is_one_way || !produces);
    }
    for (uint32_t left = count; left > 0; left--) {
        numbered_block *chosen = &held[rng_below(&own->generator, left)];
        end_block(*chosen);
        *chosen = held[left - 1];
    }
    if (plan.trims && rng_below(&own->generator, 64) == 0)
        preloaded_trim();
}

static void clear_shelf(void) {
    for (size_t i = 0; i < plan.shelf; i++)
        numbered_free(&shelf[i].block);
}

static void *visit(void *opaque) {
    actor *own = opaque;
    own->timer = delays_begin(plan.delays, rng_next(&own->generator));
    take_turn(own);
    return NULL;
}

// On a thread of its own, whose first call and exit are the rare paths.
static void take_turn_apart(actor *own) {
    pthread_t id;
    if (pthread_create(&id, NULL, visit, own) == 0 && pthread_join(id, NULL) == 0)
        delays_end(own->timer);
}

static void *race_until_over(void *opaque) {
    actor *own = opaque;
    const bool is_brief = plan.threads_are_brief && own - actors <= 2;
    const int timer = is_brief ? -1 : delays_begin(plan.delays, rng_next(&own->generator));
    while (!is_over)
        (is_brief ? take_turn_apart : take_turn)(own);
    delays_end(timer);
    return NULL;
}

// Whoever asks for a trace wants to see the fault again, which is a matter of chance.
void traffic_race(const call_step *step) {
    enum { CPU_NS = 10000000, TIMES_IF_TRACED = 50 };
    read_plan(step);
    plan.threads = max_size(plan.threads, 3);
    plan.delays = (delay_settings){50U << step->alignment % 3, 20U << step->alignment / 3 % 3,
                                   4U << 2 * (step->alignment / 9 % 5)};
    trace_plan(plan.threads_are_brief ? "at once, with delays, as two come and go"
                                      : "at once, with delays");
    is_over = !multitude_has_room(HELD_BYTES);
    size_t started = 1;
    while (started < plan.threads &&
           pthread_create(&actors[started].id, NULL, race_until_over, &actors[started]) == 0)
        started++;
    const int timer = delays_begin(plan.delays, rng_next(&actors[0].generator));
    const uint64_t end = clock_cpu_ns() + (uint64_t)CPU_NS * (tracing() ? TIMES_IF_TRACED : 1);
    for (; !is_over; is_over = clock_cpu_ns() > end)
        for (size_t calls = 0; calls < 128; calls += plan.burst + 8)
            take_turn(&actors[0]);
    delays_end(timer);
    while (--started > 0)
        pthread_join(actors[started].id, NULL);
    clear_shelf();
}

// Once the input's time is up, a round does nothing, so the process is seen to settle.
static void take_round(void *unused) {
    (void)unused;
    for (size_t i = 0; i < plan.threads && multitude_has_room(plan.burst * plan.size + 4096); i++)
        (i == 0 ? take_turn : take_turn_apart)(&actors[i]);
}

void traffic_repeat(const call_step *step, size_t earlier_bytes) {
    enum { SETTLING_CALLS = 2048, CALLS_A_THREAD = 150 };
    read_plan(step);
    plan.threads = 1 + (plan.threads - 1) % 3;
    trace_plan("in turn, for as long as the process grows");
    const size_t cost =
        plan.threads * (plan.burst + plan.size / 4096) + (plan.threads - 1) * CALLS_A_THREAD;
    reason why;
    if (growth_judge(&(repeated_work){take_round, NULL, 1 + SETTLING_CALLS / cost,
                                      2 * plan.size * (plan.burst + plan.shelf) + earlier_bytes},
                     &why) == STATUS_FAULT)
        fault("%s", why.text);
    clear_shelf();
}
