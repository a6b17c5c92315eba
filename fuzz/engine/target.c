#include "engine/target.h"

#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/threads.h"
#include "engine/holdings.h"

#if HAVE_ASAN
#include <sanitizer/lsan_interface.h>
#else
#define __lsan_do_recoverable_leak_check() (void)0 // NOLINT(*-reserved-*)
#endif

spelling *spelt_input;
size_t step_bytes = 1;
bool needs_fresh_process;
static bool trace_wanted, threads_wanted, has_library;

// AFL++ would leave its last child behind, stopped.
static void die_with_parent(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

// Before main and the targets' constructors, so that the first input takes no path of its own.
__attribute__((constructor(101))) void read_environment(void) {
    trace_wanted = getenv("ASSAY_FUZZ_TRACE") != NULL;
    const char *threads = getenv("ASSAY_FUZZ_THREADS");
    threads_wanted = threads && *threads;
    has_library = given_library() != NULL;
    pretend_cores(1);
    pthread_atfork(NULL, NULL, die_with_parent);
}

const char *given_library(void) {
    return getenv("ASSAY_FUZZ_LIBRARY");
}

void pretend_cores(size_t cores) {
    threads_pretend(cores, !threads_wanted);
}

// Gives what the run left behind, or NULL. Threads and libraries may keep caches on the heap.
static const char *left_by(void run(choices input), choices input) {
    const holdings before = holdings_now();
    run(input);
    const holdings after = holdings_now();
    if (after.descriptors > before.descriptors)
        return "a file descriptor";
    if ((ptrdiff_t)(after.mapped_bytes - before.mapped_bytes) > 0)
        return "a mapping";
    return after.heap_bytes > before.heap_bytes && !threads_wanted && !has_library ? "memory"
                                                                                   : NULL;
}

// What is set up on first use is left behind only once.
int run_input(void run(choices input), const uint8_t *bytes, size_t size) {
    const choices input = choices_after_header(bytes, size);
    if (!left_by(run, input))
        return 0;
    bool was_tracing = trace_wanted;
    trace_wanted = false;
    const char *leaked = left_by(run, input);
    if (leaked) {
        fprintf(stderr, "fault: %s was leaked\n", leaked);
        if (was_tracing)
            __lsan_do_recoverable_leak_check();
        abort();
    }
    trace_wanted = was_tracing;
    return 0;
}

int run_slow_input(void run(choices input), const uint8_t *bytes, size_t size) {
    enum { HANG_SECONDS = 120 };
    if (alarm(0) > 0)
        alarm(HANG_SECONDS);
    return run_input(run, bytes, size);
}

void restart_hang_limit(void) {
    static unsigned longest;
    const unsigned left = alarm(0);
    longest = left > longest ? left : longest;
    alarm(left > 0 ? longest : 0);
}

bool tracing(void) {
    return trace_wanted;
}

void trace(const char *format, ...) {
    if (!trace_wanted)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}

void fault(const char *format, ...) {
    reason why;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why.text, sizeof why.text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "fault: %s\n", why.text);
    abort();
}

void expect(status outcome, const reason *why) {
    if (outcome != STATUS_OK)
        fault("%s", why->text);
}

void expect_refused(status outcome, status wanted, const char *words, const reason *why) {
    if (outcome == STATUS_OK)
        fault("it was accepted, and should be refused with '%s'", words);
    if (outcome != wanted || !strstr(why->text, words))
        fault("'%s' with status %d should have '%s' and status %d", why->text, outcome, words,
              wanted);
    trace("refused: %s", why->text);
}

void require_to_start(status outcome, const reason *why) {
    if (outcome == STATUS_OK)
        return;
    fprintf(stderr, "refused: %s\n", why->text);
    _Exit(2);
}

void *spell(const void *step, size_t size) {
    if (!spelt_input || spelt_input->size + size >= SPELLING_MAX)
        return NULL;
    spelt_input->size += size;
    return memcpy(spelt_input->bytes + spelt_input->size - size, step, size);
}
