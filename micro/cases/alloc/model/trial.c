#include "cases/alloc/model/trial.h"

#include <fcntl.h>
#include <malloc.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "cases/alloc/allocators.h"
#include "cases/alloc/model/places.h"
#include "cases/memory_limits.h"

enum { EXIT_SKIPPED = 77 };

struct trial trial;
static pid_t root;

__attribute__((noreturn)) static void pass_verdict_up(void) {
    if (getpid() != root)
        _exit(trial.record->outcome == STATUS_FAULT ? 1 : EXIT_SKIPPED);
    (trial.record->outcome == STATUS_FAULT ? assay_fail : assay_skip)(trial.job, "%s",
                                                                      trial.record->why.text);
    __builtin_unreachable();
}

__attribute__((noreturn)) static void stop(status outcome, const char *text) {
    static _Atomic pid_t stopping;
    // The first thread to stop is still writing its reason, and will end the process.
    while (atomic_exchange(&stopping, getpid()) == getpid())
        pause();
    if (atomic_compare_exchange_strong(&trial.record->outcome, &(status){STATUS_OK}, outcome))
        reason_set(&trial.record->why, *trial.activity ? "%s, during %s" : "%s", text,
                   trial.activity);
    pass_verdict_up();
}

#define FORMAT_INTO(text, size, format)                                                            \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    vsnprintf(text, size, format, arguments);                                                      \
    va_end(arguments)

void trial_doing(const char *format, ...) {
    FORMAT_INTO(trial.activity, ASSAY_ACTIVITY_SIZE, format);
}

void trial_warn(const char *format, ...) {
    FORMAT_INTO(trial.record->warning.text, sizeof trial.record->warning.text, format);
}

void trial_fail(const char *format, ...) {
    reason why;
    FORMAT_INTO(why.text, sizeof why.text, format);
    stop(STATUS_FAULT, why.text);
}

void trial_skip(const char *format, ...) {
    reason why;
    FORMAT_INTO(why.text, sizeof why.text, format);
    stop(STATUS_UNAVAILABLE, why.text);
}

void trial_refused(size_t bytes, const char *what) {
    reason excuse;
    if (memory_is_limited(&excuse, bytes, what))
        stop(STATUS_NO_MEMORY, excuse.text);
    stop(STATUS_FAULT, what);
}

static void skip_for_memory(const reason *why) {
    *trial.activity = '\0';
    stop(STATUS_NO_MEMORY, why->text);
}

void trial_need_memory(size_t bytes, const char *purpose) {
    reason why;
    if (memory_check(bytes, purpose, &why) != STATUS_OK)
        skip_for_memory(&why);
}

void trial_judge_growth(const repeated_work *work) {
    reason why;
    const status outcome = growth_judge(work, &why);
    if (outcome == STATUS_FAULT)
        stop(outcome, why.text);
    if (outcome != STATUS_OK)
        skip_for_memory(&why);
}

void trial_check_pace(void) {
    enum { CPU_SECONDS_MAX = 40 };
    if (clock_cpu_ns() / 1000000000 >= CPU_SECONDS_MAX)
        trial_skip("the allocator is too slow to finish in %d s", CPU_SECONDS_MAX);
}

void trial_progress(void) {
    watched_child_pulse();
    if (trial.job)
        assay_progress(trial.job);
}

life_range trial_range(void) {
    return life_range_whole(trial.record->births, trial.trim != NULL);
}

rng trial_stream(uint64_t stream) {
    return rng_stream(trial.record->seed, stream);
}

static void show_progress(void *unused) {
    (void)unused;
    trial_progress();
}

static int run_child(void task(void *), void *context, int patience_ms, atomic_bool *pulse) {
    int ending = watched_child_run(
        &(watched_child){task, context, patience_ms, show_progress, .pulse = pulse});
    if (ending == CHILD_NOT_STARTED)
        trial_skip("cannot start a process");
    return ending;
}

int trial_watch(void task(void *), void *context, int patience_ms) {
    return run_child(task, context, patience_ms, &trial.record->pulse);
}

int trial_apart(void task(void *), void *context, int patience_ms) {
    int ending = run_child(task, context, patience_ms, NULL);
    if (ending == CHILD_HUNG)
        trial_fail("the child of a fork hung");
    return ending;
}

void trial_require(int ending) {
    if (ending == 0)
        return;
    if (trial.record->outcome != STATUS_OK)
        pass_verdict_up();
    if (WIFSIGNALED(ending)) {
        prctl(PR_SET_DUMPABLE, 0); // the child's core is the one to keep
        signal(WTERMSIG(ending), SIG_DFL);
        raise(WTERMSIG(ending));
    }
    trial_fail("the process exited with status %d", WEXITSTATUS(ending));
}

typedef struct {
    void (*task)(void *);
    void *context;
} quiet_task;

static void run_quietly(void *opaque) {
    const quiet_task *own = opaque;
    static trial_record unshared;
    unshared = *trial.record;
    trial.record = &unshared;
    trial.activity = unshared.activity;
    prctl(PR_SET_DUMPABLE, 0);
    signal(SIGSEGV, SIG_DFL);
    signal(SIGABRT, SIG_DFL);
    dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
    own->task(own->context);
}

bool trial_survives(void task(void *), void *context) {
    enum { PATIENCE_MS = 5000 };
    const int ending = run_child(run_quietly, &(quiet_task){task, context}, PATIENCE_MS, NULL);
    return ending == 0 || ending == W_EXITCODE(EXIT_SKIPPED, 0);
}

static void use_a_block(void *kind) {
    void *block =
        alloc_call_perform(trial.table, (alloc_call){*(call_kind *)kind, 0, 64, 64}, NULL);
    trial.table->free(trial.table->realloc(block, 5000));
}

// A function that is left to libc fails a clause of its own if its blocks are of no use. Here it
// would only hide other faults.
static uint32_t usable_births(void) {
    static const char *const names[] = {[CALL_MEMALIGN] = "memalign",
                                        [CALL_POSIX_MEMALIGN] = "posix_memalign",
                                        [CALL_ALIGNED_ALLOC] = "aligned_alloc",
                                        [CALL_VALLOC] = "valloc",
                                        [CALL_PVALLOC] = "pvalloc"};
    uint32_t births = (1U << CALL_FREE) - 1;
    for (call_kind kind = CALL_MEMALIGN; kind < COUNT_OF(names); kind++)
        if (!comes_with_malloc(names[kind]) && !trial_survives(use_a_block, &kind))
            births &= ~(1U << kind);
    return births;
}

static bool open_record(int file) {
    trial.table = running_allocator();
    trial.record_file = file;
    trial.record = mmap(NULL, sizeof *trial.record, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    return trial.record != MAP_FAILED;
}

void trial_join(int record_file) {
    if (!open_record(record_file))
        _exit(2);
    trial.activity = trial.record->activity;
    watched_child_resume(&trial.record->pulse);
}

void trial_find_extensions(void) {
    extensions_find();
    trial.trim = comes_with_malloc("malloc_trim") ? malloc_trim : NULL;
}

void trial_run(assay_job *job, void clause(void)) {
    if (HAVE_ASAN)
        assay_skip(job, "AddressSanitizer's malloc holds freed memory back, and cannot be forked");
    int file = memfd_create("trial", 0);
    if (file < 0 || ftruncate(file, sizeof *trial.record) != 0 || !open_record(file))
        assay_skip(job, "cannot share memory with a child process");
    root = getpid();
    trial.job = job;
    trial.activity = assay_activity(job);
    trial.record->seed = assay_seed(job);
    // One byte would make a whole huge page resident, which is slow and blurs the reading of
    // growth.
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    trial_find_extensions();
    trial.record->births = usable_births();
    places_unpin();
    clause();
    if (trial.record->warning.text[0])
        assay_warn(job, trial.record->warning.text);
}
