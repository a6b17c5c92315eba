#include "worker/serve.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/system/kernel_file.h"
#include "base/system/preload.h"
#include "worker/crash_log.h"
#include "worker/job.h"
#include "worker/registry.h"

static void verify_malloc(assay_job *job) {
    mailbox *box = job->box;
    reason why;
    if (!box->preload[0] && !HAVE_ASAN)
        snprintf(box->malloc_path, sizeof box->malloc_path, "%s", preload_provider("malloc"));
    if (box->preload[0] && HAVE_ASAN)
        assay_skip(job, "AddressSanitizer's malloc takes the place of a preloaded one");
    if (box->preload[0] && preload_verify(box->preload, &why) != STATUS_OK)
        assay_fail(job, "%s", why.text);
}

static void open_job(assay_job *job, const char *library) {
    reason why;
    verify_malloc(job);
    // Before the variant can start a thread, since only later threads are counted.
    counters_open(&job->counting, &job->box->events, false);
    if (library && registry_load_to_run(library, &why) != STATUS_OK)
        assay_fail(job, "%s", why.text);
    job->declared = registry_find(job->box->case_name);
    if (!job->declared)
        assay_fail(job, "it does not have the case %s", job->box->case_name);
    if (!job->box->variant[0])
        return;
    // By name, since another build of a library may list them otherwise.
    job->variant = variant_find(job->declared->variants, job->box->variant);
    if (!job->variant)
        assay_fail(job, "it does not have the variant %s", job->box->variant);
    job->table = job->variant->open ? job->variant->open(job) : job->variant->table;
}

static NOINLINE void run_batch(assay_job *job, uint64_t iterations) {
    mailbox *box = job->box;
    box->phases.count = 0;
    if (job->declared->reset)
        job->declared->reset(job, job->state);
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    // The CPU clock is a system call, so it stays outside the wall clock's region.
    uint64_t cpu_start = clock_cpu_ns(), wall_start = clock_wall_ns();
    counters_enable(&job->counting, true);
    uint64_t units = iterations ? job->declared->loop(job, job->state, iterations) : 0;
    counters_enable(&job->counting, false);
    uint64_t wall_end = clock_wall_ns();
    for (double length = (1 + box->planted_share) * (double)(wall_end - wall_start);
         (double)(wall_end - wall_start) < length;)
        wall_end = clock_wall_ns();
    uint64_t cpu_end = clock_cpu_ns();
    getrusage(RUSAGE_SELF, &after);
    box->cost = (batch_cost){
        .units = units,
        .start_ns = wall_start,
        .wall_ns = wall_end - wall_start,
        .cpu_ns = cpu_end - cpu_start,
        .page_faults =
            (uint64_t)(after.ru_minflt + after.ru_majflt - before.ru_minflt - before.ru_majflt),
        .waits = (uint64_t)(after.ru_nvcsw - before.ru_nvcsw),
        .preemptions = (uint64_t)(after.ru_nivcsw - before.ru_nivcsw),
    };
    counters_read(&job->counting, box->counted);
}

// Code slows down when its stack and its other data share their offsets within a page. Moving the
// stack for every batch spreads that luck over all workers, where it would otherwise stick to one.
static void run_batch_on_moved_stack(assay_job *job, uint64_t iterations) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0), wanted = job->box->stack_offset;
    char *gap = __builtin_alloca(1 + (wanted ? (here - wanted) % STACK_OFFSETS : 0));
    run_batch(job, iterations);
    __asm__ volatile("" : : "r"(gap) : "memory");
}

// Both the length of a batch and the number of batches grow, since a fault may wait for either.
static void run_count(assay_job *job, uint64_t iterations) {
    static const uint64_t LONG_BATCH_NS = 100000000, CLOCK_SLACK_NS = 10000;
    mailbox *box = job->box;
    uint64_t units = 0, start = clock_wall_ns();
    uint64_t all_ns = clock_cpu_ns(), own_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    for (uint64_t length = 1; iterations > 0;) {
        length = min_size(length, iterations);
        run_batch(job, length);
        units += box->cost.units;
        iterations -= length;
        if (box->seconds > 0 && (double)(clock_wall_ns() - start) > 1e9 * box->seconds)
            break;
        if (!job->declared->reset && (box->seconds == 0 || box->cost.wall_ns < LONG_BATCH_NS))
            length *= 2;
    }
    box->cost.units = units;
    all_ns = clock_cpu_ns() - all_ns;
    own_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - own_ns;
    box->ran_threads = all_ns > own_ns + own_ns / 4 + CLOCK_SLACK_NS;
}

// The worker looks for itself, since by then the parent may be waiting for another.
static void rest(mailbox *box) {
    struct timespec left = {REST_SECONDS};
    TEMP_FAILURE_RETRY(nanosleep(&left, &left));
    box->lazy_bytes = kernel_file_number("/proc/self/smaps_rollup", "LazyFree", 0);
    box->resident_bytes =
        excess_over(kernel_file_number("/proc/self/status", "VmRSS", 0), box->lazy_bytes);
}

static void run_clause(assay_job *job) {
    const assay_clause *clause = job->declared->clauses;
    while (clause && clause->name && strcmp(clause->name, job->box->clause) != 0)
        clause++;
    if (!clause || !clause->name)
        assay_warn(job, "this build lacks one of the case's clauses");
    else
        clause->check(job);
}

static void obey(assay_job *job) {
    const assay_case *declared = job->declared;
    errno = 0;
    switch (job->box->order) {
    case ORDER_PREPARE:
        declared->prepare(job);
        break;
    case ORDER_SETUP:
        job->state = declared->setup ? declared->setup(job) : NULL;
        break;
    case ORDER_BATCH:
        getenv_stop_watching();
        run_batch_on_moved_stack(job, job->box->argument);
        break;
    case ORDER_COUNT:
        run_count(job, job->box->argument);
        break;
    case ORDER_REST:
        rest(job->box);
        break;
    case ORDER_CHECK:
        declared->check(job, job->state);
        break;
    case ORDER_CLAUSE:
        run_clause(job);
        break;
    default:
        assay_fail(job, "the worker's orders were overwritten");
    }
}

static void give_order(assay_job *job, order what, uint64_t argument) {
    job->box->order = what;
    job->box->argument = argument;
    obey(job);
}

static int serve_alone(assay_job *job, char **words, const char *library) {
    // A copy, so that a debugger can run it again from the same assignment.
    job->box = mmap(NULL, sizeof *job->box, PROT_READ | PROT_WRITE, MAP_PRIVATE, MAILBOX_FD, 0);
    if (job->box == MAP_FAILED)
        return 2;
    uint64_t iterations = job->box->argument;
    if (job->box->preload[0])
        preload_by_restart(job->box->preload, words);
    open_job(job, library);
    if (job->box->clause[0]) {
        give_order(job, ORDER_CLAUSE, 0);
    } else {
        give_order(job, ORDER_SETUP, 0);
        give_order(job, ORDER_COUNT, iterations);
        give_order(job, ORDER_CHECK, job->box->seconds == 0);
    }
    fputs("pass\n", stderr);
    return 0;
}

static assay_job own_job;

static void note_crash(int number) {
    job_note_failure(&own_job);
    raise(number);
}

// Code that writes through the NULL of a failed malloc is sound where there is no limit.
static void watch_memory_limit(void) {
    own_job.under_memory_limit = memory_refusing_limit() != NULL;
    if (!own_job.under_memory_limit || getenv(CRASH_LOG_VARIABLE))
        return;
    struct sigaction action = {.sa_handler = note_crash,
                               .sa_flags = (int)(SA_RESETHAND | SA_NODEFER)};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGABRT, &action, NULL);
}

int serve(char **words, const char *library) {
    own_job.box =
        mmap(NULL, sizeof *own_job.box, PROT_READ | PROT_WRITE, MAP_SHARED, MAILBOX_FD, 0);
    if (own_job.box == MAP_FAILED)
        return 2;
    // A buffer would lose the last words of a variant that crashes, and would come from malloc.
    setvbuf(stdout, NULL, _IONBF, 0);
    if (own_job.box->alone)
        return serve_alone(&own_job, words, library);
    watch_memory_limit();
    open_job(&own_job, library);
    for (char bell = 0;;) {
        if (TEMP_FAILURE_RETRY(read(SOCKET_FD, &bell, 1)) != 1 ||
            own_job.box->order == ORDER_QUIT) {
            // Cases need not free anything, so the leak check at exit is skipped.
            if (HAVE_ASAN)
                _exit(0);
            return 0;
        }
        own_job.box->activity[0] = '\0';
        if (own_job.box->order != ORDER_OPEN)
            obey(&own_job);
        if (own_job.box->order == ORDER_CHECK || own_job.box->order == ORDER_CLAUSE)
            getenv_report(&own_job.box->variables_read);
        if (TEMP_FAILURE_RETRY(write(SOCKET_FD, &bell, 1)) != 1)
            return 2;
    }
}
