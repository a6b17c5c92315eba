// The worker's loop.
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "harness/files.h"
#include "harness/job.h"
#include "harness/registry.h"

static const char *provider_of(const char *symbol) {
    Dl_info found;
    return dladdr(dlsym(RTLD_DEFAULT, symbol), &found) ? found.dli_fname : "";
}

// The loader only warns about a preload that fails, and a library may export no malloc at all.
// Either way libc's would be measured under the library's name.
static void verify_malloc(assay_job *job) {
    mailbox *box = job->box;
    if (!box->preload[0]) {
        if (!HAVE_ASAN)
            snprintf(box->malloc_path, sizeof box->malloc_path, "%s", provider_of("malloc"));
        return;
    }
    if (HAVE_ASAN)
        assay_skip(job, "AddressSanitizer's malloc takes the place of a preloaded one");
    static const char *const required[] = {"malloc", "free"};
    for (size_t i = 0; i < COUNT_OF(required); i++) {
        if (same_file(provider_of(required[i]), box->preload))
            continue;
        if (!dlopen(box->preload, RTLD_LAZY))
            assay_fail(job, "it cannot be preloaded: %s", dlerror());
        assay_fail(job, "it does not replace %s, which still comes from %s", required[i],
                   provider_of(required[i]));
    }
}

static void open_job(assay_job *job, const char *library) {
    reason why;
    verify_malloc(job);
    // Before the variant can start a thread, since only later threads are counted.
    counters_open(&job->counting, &job->box->events, false);
    if (library && registry_load(library, &why) != STATUS_OK)
        assay_fail(job, "%s", why.text);
    job->declared = registry_find(job->box->case_name);
    if (!job->declared)
        assay_fail(job, "the worker does not know this case");
    if (job->box->variant >= 0) {
        job->variant = &job->declared->variants[job->box->variant];
        job->table = job->variant->open ? job->variant->open(job) : job->variant->table;
    }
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
    uint64_t wall_end = clock_wall_ns(), cpu_end = clock_cpu_ns();
    getrusage(RUSAGE_SELF, &after);
    box->cost = (batch_cost){
        .units = units,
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

static void obey(assay_job *job) {
    const assay_case *declared = job->declared;
    switch (job->box->order) {
    case ORDER_PREPARE:
        declared->prepare(job);
        break;
    case ORDER_SETUP:
        job->state = declared->setup ? declared->setup(job) : NULL;
        break;
    case ORDER_BATCH:
        run_batch_on_moved_stack(job, job->box->argument);
        break;
    case ORDER_CHECK:
        declared->check(job, job->state);
        break;
    case ORDER_CLAUSE:
        declared->clauses[job->box->argument].check(job);
        break;
    default:
        assay_fail(job, "the worker's orders were overwritten");
    }
}

int job_serve(const char *library) {
    static assay_job job;
    job.box = mmap(NULL, sizeof *job.box, PROT_READ | PROT_WRITE, MAP_SHARED, MAILBOX_FD, 0);
    if (job.box == MAP_FAILED) {
        fputs("assay: " WORKER_COMMAND " is for assay's own use\n", stderr);
        return 2;
    }
    // A buffer would lose the last words of a variant that crashes, and would come from malloc.
    setvbuf(stdout, NULL, _IONBF, 0);
    for (char bell = 0;;) {
        if (TEMP_FAILURE_RETRY(read(SOCKET_FD, &bell, 1)) != 1 || job.box->order == ORDER_QUIT) {
            // Cases need not free anything, so the leak check at exit is skipped.
            if (HAVE_ASAN)
                _exit(0);
            return 0;
        }
        job.box->activity[0] = '\0';
        if (job.declared)
            obey(&job);
        else
            open_job(&job, library);
        if (TEMP_FAILURE_RETRY(write(SOCKET_FD, &bell, 1)) != 1)
            return 2;
    }
}
