// The clauses about threads, forks and growth. A lock around the ledger would hide races, so here
// each block carries its own size and pattern, and whoever frees it checks them.
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/rng.h"
#include "ref/alloc/contract.h"
#include "ref/alloc/watched_child.h"

enum {
    THREADS = 4,
    SLOTS = 2048,
    SIZE_MOST = 1024,
    CHILD_PATIENCE_MS = 3000,
    PROGRESS_EVERY = 256
};

typedef struct {
    contract_run *run;
    _Atomic(uint64_t *) slots[SLOTS];
    atomic_uint threads_started;
    atomic_bool failed, unavailable, stop, met_newcomer;
    bool endless; // its threads churn until they are stopped, so they show no progress
    pthread_key_t key;
} scene;

static scene stage;

static void begin(contract_run *run, const char *doing) {
    memset(&stage, 0, sizeof stage);
    stage.run = run;
    snprintf(run->activity, CALL_TEXT_SIZE, "%s", doing);
}

#define REPORT(...)                                                                                \
    (atomic_exchange(&stage.failed, true) ? (void)0 : reason_set(&stage.run->why, __VA_ARGS__))

// Seldom, since threads that all wrote to one place would take turns there.
static void show_progress(uint64_t count) {
    watched_child_pulse();
    if (count % PROGRESS_EVERY == 0 && !stage.endless)
        stage.run->progress(stage.run->context);
}

// For what the machine refuses, through no fault of the allocator.
static void report_lack_of_memory(const char *what) {
    if (atomic_exchange(&stage.failed, true))
        return;
    stage.unavailable = true;
    reason_set(&stage.run->why, "%s", what);
}

// Every word holds the size in its low half, under a salt.
static uint64_t *make_block(rng *generator, size_t least) {
    uint64_t bits = rng_next(generator);
    size_t size = least + (size_t)8 * rng_scale((uint32_t)bits, SIZE_MOST / 8);
    uint64_t *block = stage.run->table->malloc(size);
    show_progress(bits);
    if (!block && !atomic_exchange(&stage.failed, true)) {
        stage.run->refused = size;
        reason_set(&stage.run->why, "malloc(%zu) gave NULL", size);
    }
    if (!block || (uintptr_t)block % 16 != 0) {
        REPORT("malloc(%zu) gave %p", size, (void *)block);
        return NULL;
    }
    for (size_t i = 0; i < size / 8; i++)
        block[i] = (bits >> 32 << 32 | size) ^ (i ? (uintptr_t)block : 0);
    return block;
}

static void end_block(uint64_t *block) {
    if (!block)
        return;
    size_t size = (uint32_t)block[0];
    bool whole = size >= 16 && size <= 1 << 20;
    for (size_t i = 1; whole && i < size / 8; i++)
        whole = block[i] == (block[0] ^ (uintptr_t)block);
    if (!whole) {
        REPORT("the live block at %p was overwritten, or given out twice", (void *)block);
        return;
    }
    block[0] = 0;
    stage.run->table->free(block);
}

static void churn(rng *generator, uint32_t first, uint32_t slots, size_t rounds) {
    for (size_t i = 0; i < rounds && !stage.failed; i++)
        end_block(atomic_exchange(&stage.slots[first + rng_below(generator, slots)],
                                  make_block(generator, 16)));
}

static rng thread_generator(uint32_t *number) {
    *number = atomic_fetch_add(&stage.threads_started, 1);
    return rng_stream(stage.run->seed, *number);
}

typedef void *thread_main(void *);

static size_t start_threads(pthread_t *threads, size_t count, thread_main *task) {
    size_t started = 0;
    while (started < count && pthread_create(&threads[started], NULL, task, NULL) == 0)
        started++;
    if (started < count)
        report_lack_of_memory("cannot start a thread");
    return started;
}

static void join_threads(const pthread_t *threads, size_t count) {
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void run_threads(size_t count, thread_main *task) {
    pthread_t threads[THREADS];
    join_threads(threads, start_threads(threads, count, task));
}

static status end(void) {
    for (size_t i = 0; i < SLOTS && !stage.failed; i++)
        end_block(stage.slots[i]);
    return stage.unavailable ? STATUS_UNAVAILABLE : stage.failed ? STATUS_FAULT : STATUS_OK;
}

static void check_growth(size_t before) {
    size_t after = process_bytes(true);
    // ASan holds freed blocks back on purpose.
    if (!HAVE_ASAN && after > before + GROWTH_ALLOWED)
        REPORT("memory grew by %zu MiB during %s, while the live blocks did not",
               (after - before) >> 20, stage.run->activity);
}

// The first of `rounds` lets the allocator reach its working size.
static status repeat_within_bounds(size_t rounds, size_t threads, thread_main *task) {
    size_t before = 0;
    for (size_t i = 0; i < rounds && !stage.failed; i++) {
        if (i == rounds / 8)
            before = process_bytes(true);
        run_threads(threads, task);
    }
    check_growth(before);
    return end();
}

static void *churn_own_slots(void *unused) {
    uint32_t number;
    rng generator = thread_generator(&number);
    churn(&generator, number % THREADS * (SLOTS / THREADS), SLOTS / THREADS, 250000);
    return unused;
}

status contract_contention(contract_run *run) {
    begin(run, "malloc and free on four threads at once");
    run_threads(THREADS, churn_own_slots);
    return end();
}

static void churn_all_slots(size_t rounds) {
    uint32_t number;
    rng generator = thread_generator(&number);
    churn(&generator, 0, SLOTS, rounds);
}

static void *churn_for_long(void *unused) {
    churn_all_slots(150000);
    return unused;
}

status contract_remote_free(contract_run *run) {
    begin(run, "frees of other threads' blocks");
    run_threads(THREADS, churn_for_long);
    return end();
}

static void *churn_briefly(void *unused) {
    churn_all_slots(600);
    return unused;
}

status contract_orphans(contract_run *run) {
    begin(run, "frees of blocks whose threads have exited");
    return repeat_within_bounds(300, 2, churn_briefly);
}

// Nearly all of its time is in the allocator, so that even threads that share a core meet there.
static void *hammer(void *unused) {
    enum { HELD = 4, CALLS = 1 << 22 };
    void **held[HELD] = {0};
    for (size_t i = 0; i < CALLS + HELD && !stage.failed; i++) {
        void ***slot = &held[i % HELD];
        if (*slot && **slot != slot) {
            REPORT("the live block at %p was overwritten, or given out twice", (void *)*slot);
            break;
        }
        show_progress(i);
        stage.run->table->free(*slot);
        if (i < CALLS && (*slot = stage.run->table->malloc(sizeof **slot)))
            **slot = slot;
    }
    return unused;
}

// What an exiting thread has given up may go to a new one, so from then on they must not share it.
static void churn_beside_newcomer(void) {
    pthread_t newcomer;
    size_t started = start_threads(&newcomer, 1, hammer);
    hammer(NULL);
    join_threads(&newcomer, started);
}

// Sets its key again, so that it also runs after the allocator's own destructor has.
static void on_exit_churn(void *rounds_left) {
    churn_all_slots(150);
    if ((uintptr_t)rounds_left > 1)
        pthread_setspecific(stage.key, (char *)rounds_left - 1);
    else if (!atomic_exchange(&stage.met_newcomer, true))
        churn_beside_newcomer();
}

static void *exit_with_destructor(void *unused) {
    churn_all_slots(stage.threads_started % 3);
    pthread_setspecific(stage.key, (void *)3);
    return unused;
}

status contract_destructors(contract_run *run) {
    begin(run, "malloc and free in thread-exit destructors");
    if (pthread_key_create(&stage.key, on_exit_churn) != 0)
        return FAIL(&run->why, STATUS_NO_MEMORY, "cannot create a thread-specific key");
    return repeat_within_bounds(800, 1, exit_with_destructor);
}

// Bursts and larger blocks reach the slow paths, where the locks are.
static void burst(rng *generator) {
    uint64_t *blocks[300];
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        blocks[i] = make_block(generator, i % 100 == 0 ? 300000 : i % 10 == 0 ? 4000 : 16);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        end_block(blocks[i]);
}

static void *burst_until_stopped(void *unused) {
    uint32_t number;
    rng generator = thread_generator(&number);
    while (!stage.stop && !stage.failed) {
        burst(&generator);
        churn(&generator, 0, SLOTS, 300);
    }
    return unused;
}

enum { CHILD_FAULT = 1, CHILD_REFUSED };

static void allocate_in_child(void *number) {
    // The parent's own failure, if it has just had one, is not the child's.
    stage.failed = false;
    rng generator = rng_stream(stage.run->seed, THREADS + (uint64_t) * (int *)number - 1);
    burst(&generator);
    churn(&generator, 0, SLOTS, 500);
    _exit(!stage.failed ? 0 : stage.run->refused ? CHILD_REFUSED : CHILD_FAULT);
}

static void judge_child(int number) {
    const int ending = watched_child_run(&(watched_child){
        allocate_in_child, &number, CHILD_PATIENCE_MS, stage.run->progress, stage.run->context});
    if (ending == CHILD_NOT_STARTED)
        report_lack_of_memory("cannot fork");
    bool refused = WIFEXITED(ending) && WEXITSTATUS(ending) == CHILD_REFUSED;
    if (ending == 0 || atomic_exchange(&stage.failed, true))
        return;
    stage.run->refused = refused ? SIZE_MOST : 0;
    reason_set(&stage.run->why,
               "after fork %d, while other threads were allocating, malloc or free %s in the child",
               number,
               refused                ? "gave NULL"
               : ending == CHILD_HUNG ? "hung"
               : WIFSIGNALED(ending)  ? "crashed"
                                      : "went wrong");
}

status contract_fork(contract_run *run) {
    if (HAVE_ASAN)
        return FAIL(&run->why, STATUS_UNAVAILABLE,
                    "AddressSanitizer's own malloc is not safe across a fork");
    begin(run, "fork while other threads allocate");
    stage.endless = true;
    pthread_t threads[2];
    size_t started = start_threads(threads, COUNT_OF(threads), burst_until_stopped);
    for (int number = 1; number <= 60 && !stage.failed; number++)
        judge_child(number);
    stage.stop = true;
    join_threads(threads, started);
    return end();
}

status contract_steady(contract_run *run) {
    begin(run, "steady churn on one thread");
    churn_all_slots(100000);
    size_t before = process_bytes(true);
    churn_all_slots(1000000);
    check_growth(before);
    return end();
}

enum { HANDOFFS = 500000 };

static void *consume(void *unused) {
    for (size_t i = 0; i < HANDOFFS && !stage.failed; i++) {
        uint64_t *block;
        while (!(block = atomic_exchange(&stage.slots[i % SLOTS], NULL)) && !stage.failed)
            sched_yield();
        end_block(block);
    }
    while (!stage.stop)
        sched_yield();
    return unused;
}

// Growth is read while both threads live, since an exit may give the memory back.
status contract_steady_handoff(contract_run *run) {
    begin(run, "one thread's frees of another's blocks");
    pthread_t consumer;
    size_t started = start_threads(&consumer, 1, consume), before = 0;
    rng generator = rng_stream(run->seed, 0);
    for (size_t i = 0; i < HANDOFFS && !stage.failed; i++) {
        if (i == HANDOFFS / 8)
            before = process_bytes(true);
        while (stage.slots[i % SLOTS] && !stage.failed)
            sched_yield();
        stage.slots[i % SLOTS] = make_block(&generator, 16);
    }
    check_growth(before);
    stage.stop = true;
    join_threads(&consumer, started);
    return end();
}
