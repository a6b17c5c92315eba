#include "generate/steps.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/check.h"
#include "base/numbers.h"
#include "base/rng.h"
#include "engine/target.h"

enum { THREADS = 4, CALLS_MAX = 1 << 15, FORKS_MAX = 2, EXITS_MAX = 64, NEIGHBOURS = 61 };
enum { SIZE_LOG_MAX = 25, ALIGNMENT_LOG_MAX = 21, LENGTH_SHIFT = 27, EXACT = 30, IMPOSSIBLE = 31 };
// Of all the requests of an input, with their alignments.
static const size_t BYTES_MAX = (size_t)512 << 20;

static struct {
    choices input;
    const extra_steps *extra;
    size_t calls, bytes, forks, exits, thread;
    uint32_t turn;
    bool exiting;
    uintptr_t destructor_rounds; // of the thread that is exiting
} state;

size_t step_size(const call_step *next) {
    static const uint8_t lengths[IMPOSSIBLE] = {4,  5,  6,  7,  7,  8,  8,  8,  9,           9,  10,
                                                10, 10, 11, 11, 12, 12, 13, 13, 14,          15, 16,
                                                16, 17, 18, 19, 20, 21, 22, 23, SIZE_LOG_MAX};
    uint32_t code = 0;
    for (size_t i = 0; i < sizeof next->size; i++)
        code = code << 8 | next->size[i];
    if (code >> LENGTH_SHIFT == IMPOSSIBLE)
        return (SIZE_MAX >> (code >> 24) % 3) - code % (1 << 24);
    return code % (UINT32_C(1) << lengths[code >> LENGTH_SHIFT]);
}

static uint32_t slot_of(const call_step *next) {
    return (uint32_t)(next->slot[0] << 8 | next->slot[1]) % PRELOADED_SLOTS;
}

static bool has_room(void) {
    return state.calls < CALLS_MAX && state.bytes < BYTES_MAX;
}

static void take_call(const call_step *next) {
    if (!has_room())
        return;
    unsigned entry = next->kind % STEPS, alignment_log = next->alignment % (ALIGNMENT_LOG_MAX + 1);
    size_t size = entry == CALL_FREE ? 0 : step_size(next);
    bool aligned =
        (entry >= CALL_MEMALIGN && entry <= CALL_ALIGNED_ALLOC) || entry >= ENTRY_NEW_ALIGNED;
    state.calls++;
    state.bytes += size >> SIZE_LOG_MAX ? 0 : size + ((size_t)aligned << alignment_log);
    spell(next, sizeof *next);
    preloaded_call(entry, slot_of(next), size, alignment_log);
}

static void call(unsigned entry, uint32_t slot, size_t size, unsigned alignment_log) {
    uint32_t code = (uint32_t)EXACT << LENGTH_SHIFT | (uint32_t)(size % (1 << SIZE_LOG_MAX));
    take_call(&(call_step){
        (uint8_t)entry,
        {(uint8_t)(slot >> 8), (uint8_t)slot},
        (uint8_t)alignment_log,
        {(uint8_t)(code >> 24), (uint8_t)(code >> 16), (uint8_t)(code >> 8), (uint8_t)code}});
}

// Among the last few dozen, so that blocks have live neighbours to spoil.
static void call_beside(unsigned entry, size_t size, unsigned alignment_log) {
    call(entry, state.turn++ % (size >> 20 ? 4 : NEIGHBOURS), size, alignment_log);
}

// Both sides of each quarter of a doubling, with room for a header too.
static void sweep_boundaries(unsigned entry, unsigned first_log, unsigned alignment_log) {
    static const int offsets[] = {-32, -16, -8, -1, 0, 1};
    for (unsigned log = first_log; log < first_log + 4 && log < SIZE_LOG_MAX - 1; log++)
        for (size_t quarters = 4; quarters < 8; quarters += log < 20 ? 1 : 4)
            for (size_t i = 0; i < COUNT_OF(offsets); i++)
                call_beside(entry, (quarters << log >> 2) + (size_t)offsets[i], alignment_log);
}

static void sweep_alignments(unsigned entry, size_t size) {
    for (unsigned log = 0; log <= ALIGNMENT_LOG_MAX; log++) {
        for (int round = 0; round < (log <= 12 ? 8 : 1); round++) {
            call_beside(entry, size, log);
            call_beside(entry, (size_t)1 << log, log);
        }
    }
}

static void churn(unsigned entry, size_t count, uint32_t slots, size_t size_most, uint64_t seed) {
    rng generator = rng_stream(seed, 0);
    for (size_t i = 0; i < count && has_room(); i++) {
        uint32_t slot = rng_below(&generator, slots), luck = rng_below(&generator, 8);
        call(luck == 0               ? entry
             : preloaded_holds(slot) ? CALL_FREE
                                     : CALL_MALLOC,
             slot, rng_below(&generator, (uint32_t)size_most + 1), rng_below(&generator, 13));
    }
}

static void take_many_calls(const call_step *next) {
    unsigned entry = next->slot[0] % ENTRIES, extent = next->slot[1];
    size_t size = step_size(next) % (1 << SIZE_LOG_MAX), count = (size_t)2 << extent % 14;
    uint32_t first = extent / 14 * (PRELOADED_SLOTS / 16);
    switch (next->kind % STEPS) {
    case STEP_BURST:
        for (uint32_t i = 0; i < count && has_room(); i++)
            call(entry, (first + i) % PRELOADED_SLOTS, size, next->alignment);
        break;
    case STEP_FREE_MANY:
        for (uint32_t i = 0, slot = first; i < count; i++, slot += 1 + next->alignment % 7)
            if (preloaded_holds(slot % PRELOADED_SLOTS))
                call(CALL_FREE, slot % PRELOADED_SLOTS, 0, 0);
        break;
    case STEP_SIZES:
        for (size_t i = 0; i < count && has_room(); i++)
            call_beside(entry, size + (i << extent / 14 % 5), next->alignment);
        break;
    case STEP_BOUNDARIES:
        sweep_boundaries(entry, 6 + extent % (SIZE_LOG_MAX - 6), next->alignment);
        break;
    case STEP_ALIGNMENTS:
        sweep_alignments(entry, size);
        break;
    default:
        churn(entry, 2 * count, 4U << next->alignment % 13, size, extent);
    }
}

// The other threads are waiting for their turns, so none of them holds a lock.
static void allocate_in_child(void) {
    trace("fork; the child frees every block");
    int ending = 0;
    pid_t child = fork();
    if (child == 0) {
        preloaded_call(CALL_MALLOC, 0, 100, 0);
        preloaded_end();
        _exit(0);
    }
    reason why;
    if (child > 0 && (waitpid(child, &ending, 0) != child || ending != 0))
        expect(FAIL(&why, STATUS_FAULT, "the child of a fork failed"), &why);
}

// Until it is another thread's turn, or there are no more.
static void take_steps(void) {
    for (size_t own = state.thread; state.thread == own && state.input.left > 0 && has_room();) {
        call_step next;
        for (size_t i = 0; i < sizeof next; i++)
            ((uint8_t *)&next)[i] = (uint8_t)choose(&state.input, 256);
        if (state.extra && next.kind >= state.extra->first_kind) {
            spell(&next, sizeof next);
            state.extra->take(&next);
            continue;
        }
        unsigned kind = next.kind % STEPS;
        if (kind < ENTRIES || kind >= STEP_BURST) {
            (kind < ENTRIES ? take_call : take_many_calls)(&next);
            continue;
        }
        spell(&next, sizeof next);
        if (kind == STEP_SWITCH_THREAD) {
            trace("thread %zu runs", state.thread = next.slot[1] % THREADS);
        } else if (kind == STEP_EXIT_THREAD && own != 0 && state.exits++ < EXITS_MAX) {
            trace("thread %zu exits, and thread 0 runs", own);
            state.exiting = true;
            state.destructor_rounds = next.slot[1] % 4;
            state.thread = 0;
        } else if (kind == STEP_TRIM) {
            preloaded_trim();
        } else if (kind == STEP_FORK && state.forks++ < FORKS_MAX) {
            allocate_in_child();
        }
    }
}

// The main thread is number 0, and hands out the turns.
static struct helper {
    pthread_t id;
    sem_t turn, done;
    bool alive;
} helpers[THREADS];

static pthread_key_t exit_key;

// It sets its key again, so that it also runs after the allocator's own destructor has.
static void call_in_destructor(void *rounds_left) {
    trace("in a thread-exit destructor:");
    preloaded_call(CALL_MALLOC, (uint32_t)(uintptr_t)rounds_left, 100, 0);
    preloaded_call(CALL_FREE, 0, 0, 0);
    pthread_setspecific(exit_key, (char *)rounds_left - 1);
}

static void *serve_turns(void *opaque) {
    struct helper *own = opaque;
    for (bool exiting = false; !exiting; sem_post(&own->done)) {
        TEMP_FAILURE_RETRY(sem_wait(&own->turn));
        if (!state.exiting)
            take_steps();
        exiting = state.exiting;
        if (exiting)
            pthread_setspecific(exit_key, (void *)state.destructor_rounds);
    }
    return NULL;
}

static void give_turn(struct helper *to) {
    if (!to->alive) {
        sem_init(&to->turn, 0, 0);
        sem_init(&to->done, 0, 0);
        CHECK(pthread_create(&to->id, NULL, serve_turns, to) == 0);
    }
    sem_post(&to->turn);
    TEMP_FAILURE_RETRY(sem_wait(&to->done));
    to->alive = !state.exiting;
    if (state.exiting)
        pthread_join(to->id, NULL);
    state.exiting = false;
}

void steps_prepare(char **arguments) {
    preloaded_find(arguments);
    CHECK(pthread_key_create(&exit_key, call_in_destructor) == 0);
    step_bytes = sizeof(call_step);
}

void steps_begin(choices input, const extra_steps *extra) {
    state = (__typeof__(state)){input, extra};
    preloaded_begin(1024, 4);
}

void steps_continue(choices input) {
    state.input = input;
}

size_t steps_bytes(void) {
    return state.bytes;
}

bool steps_are_on_main_thread(void) {
    return state.thread == 0;
}

void steps_take_all(void) {
    while (state.input.left > 0 && has_room())
        state.thread == 0 ? take_steps() : give_turn(&helpers[state.thread]);
    for (size_t i = 1; i < THREADS; i++) {
        if ((state.exiting = helpers[i].alive)) {
            trace("thread %zu exits", i);
            give_turn(&helpers[i]);
        }
    }
}
