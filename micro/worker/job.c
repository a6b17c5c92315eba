// The functions of assay.h that a case's callbacks use.
#include "worker/job.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/numbers.h"
#include "base/pages.h"

// A clause may exhaust memory on purpose, and a check judges what is already there.
void job_note_failure(const assay_job *job) {
    order during = job->box->order;
    job->box->lacked_memory = errno == ENOMEM && job->under_memory_limit &&
                              during != ORDER_CLAUSE && during != ORDER_CHECK;
}

__attribute__((noreturn, format(printf, 3, 0))) static void
end_job(assay_job *job, gate_outcome outcome, const char *format, va_list arguments) {
    job_note_failure(job);
    vsnprintf(job->box->why.text, sizeof job->box->why.text, format, arguments);
    job->box->outcome = outcome;
    if (job->box->alone)
        dprintf(STDERR_FILENO, "%s: %s\n", outcome == GATE_FAIL ? "FAIL" : "skipped",
                job->box->why.text);
    _exit(1);
}

void assay_fail(assay_job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    end_job(job, GATE_FAIL, format, arguments);
}

void assay_refuse(assay_job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    job->box->refused = 1;
    end_job(job, GATE_FAIL, format, arguments);
}

void assay_skip(assay_job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    end_job(job, GATE_SKIPPED, format, arguments);
}

// Gives NULL if there is no such option.
static const char *look_up(const assay_job *job, const assay_option **option, const char *name) {
    const settings *given = &job->box->params;
    *option = option_find(job->declared->params, name);
    if (!*option) {
        given = &job->box->switches;
        *option = option_find(job->variant ? job->variant->switches : NULL, name);
    }
    if (!*option)
        return NULL;
    const char *value = settings_get(given, name);
    return value ? value : (*option)->fallback;
}

const char *assay_text(assay_job *job, const char *name) {
    const assay_option *option;
    const char *value = look_up(job, &option, name);
    if (!value)
        assay_fail(job, "the case asked for '%s', which is none of its parameters or switches",
                   name);
    return value;
}

int64_t assay_number(assay_job *job, const char *name) {
    int64_t number;
    if (!option_number(&number, assay_text(job, name)))
        assay_fail(job, "the case asked for '%s' as a number, but it is a word", name);
    return number;
}

int assay_word(assay_job *job, const char *name) {
    const assay_option *option;
    const char *value = look_up(job, &option, name);
    int place = value ? option_word(option, value) : -1;
    if (place < 0)
        assay_fail(job, "the case asked for '%s' as a word, but it is %s", name,
                   assay_text(job, name));
    return place;
}

int64_t assay_number_or(assay_job *job, const char *name, int64_t otherwise) {
    const assay_option *option;
    const char *value = look_up(job, &option, name);
    int64_t number;
    return value && option_number(&number, value) ? number : otherwise;
}

bool assay_gating(const assay_job *job) {
    return job->box->order == ORDER_CHECK && job->box->argument == 1;
}

char *assay_activity(assay_job *job) {
    return job->box->activity;
}

size_t assay_workers(const assay_job *job) {
    return max_size(job->box->workers, 1);
}

uint64_t assay_seed(const assay_job *job) {
    return job->box->seed;
}

const void *assay_table(const assay_job *job) {
    return job->table;
}

const char *assay_module_path(const assay_job *job) {
    return job->box->module;
}

// The kernel would grant more than it has, and kill the worker when that is used.
static void require_memory(assay_job *job, size_t bytes, const char *purpose) {
    reason why;
    if (memory_check(bytes, purpose, &why) != STATUS_OK)
        assay_skip(job, "%s", why.text);
}

void *assay_memory(assay_job *job, size_t bytes) {
    require_memory(job, bytes, "the case");
    void *start = pages_map(bytes, 0);
    if (!start)
        assay_skip(job, "there is no memory for %zu MiB", bytes >> 20);
    return start;
}

static void *map_input(assay_job *job, size_t bytes, int protection, int flags) {
    void *start = mmap(NULL, bytes, protection, MAP_SHARED | flags, INPUT_FD, 0);
    if (start == MAP_FAILED)
        assay_skip(job, "cannot map an input of %zu MiB: %s", bytes >> 20, strerror(errno));
    return start;
}

void assay_expect_memory(assay_job *job, size_t bytes) {
    job->box->expected_bytes = bytes;
    if (job->box->order == ORDER_PREPARE && job->box->argument)
        _exit(write(SOCKET_FD, "", 1) != 1);
}

void *assay_input_create(assay_job *job, size_t bytes) {
    if (job->box->order != ORDER_PREPARE || job->input)
        assay_fail(job, "only `prepare` may call assay_input_create, and only once");
    assay_expect_memory(job, bytes * (1 + assay_workers(job)));
    require_memory(job, bytes, "the input");
    bytes = max_size(bytes, 1);
    if (ftruncate(INPUT_FD, (off_t)bytes) != 0)
        assay_skip(job, "cannot make an input of %zu MiB: %s", bytes >> 20, strerror(errno));
    void *input = map_input(job, bytes, PROT_READ | PROT_WRITE, 0);
    job->input = input;
    return input;
}

const void *assay_input(assay_job *job) {
    struct stat file;
    if (job->input)
        return job->input;
    if (fstat(INPUT_FD, &file) != 0 || file.st_size == 0)
        assay_fail(job, "the case asked for an input that `prepare` did not create");
    return job->input = map_input(job, (size_t)file.st_size, PROT_READ, MAP_POPULATE);
}

void assay_uses_gpu(assay_job *job) {
    job->box->uses_gpu = 1;
}

void assay_allow_seconds(assay_job *job, double seconds) {
    job->box->allowed_seconds = fmax(job->box->allowed_seconds, seconds);
}

// Threads that all stored to it would fight over its cache line.
void assay_progress(assay_job *job) {
    if (!__atomic_load_n(&job->box->progressed, __ATOMIC_RELAXED))
        __atomic_store_n(&job->box->progressed, 1, __ATOMIC_RELAXED);
}

void assay_peak_bytes(assay_job *job, double bytes) {
    if (!(bytes > 0 && bytes < 0x1p62))
        assay_fail(job, "the case gave %g bytes as its peak memory", bytes);
    job->box->peak_bytes = (uint64_t)bytes;
}

void assay_live_bytes(assay_job *job, size_t most, size_t left) {
    if (left > most || most > PTRDIFF_MAX / 2)
        assay_fail(job, "the case gave %zu bytes as live at the end, and %zu as the most", left,
                   most);
    job->box->has_live_bytes = 1;
    job->box->peak_live_bytes = most;
    job->box->live_bytes = left;
}

static double *figure(assay_job *job, readings *list, const char *name, double value) {
    double *place = readings_at(list, name);
    if (!place || !isfinite(value))
        assay_fail(job, "'%s' is not finite, or its name is too long, or it is one too many", name);
    return place;
}

void assay_phase(assay_job *job, const char *name, double nanoseconds) {
    *figure(job, &job->box->phases, name, nanoseconds) += nanoseconds;
}

void assay_fact(assay_job *job, const char *name, double value) {
    *figure(job, &job->box->facts, name, value) = value;
}

void assay_warn(assay_job *job, const char *text) {
    reason_set(&job->box->warning, "%s", text);
}

void assay_digest(assay_job *job, uint64_t digest) {
    job->box->digest = digest;
    job->box->has_digest = 1;
}

void assay_context(assay_job *job, const char *key, const char *text) {
    for (size_t i = 0; i < CONTEXT_MAX; i++) {
        __auto_type entry = &job->box->context[i];
        if (!entry->key[0] || strcmp(entry->key, key) == 0) {
            snprintf(entry->key, sizeof entry->key, "%s", key);
            snprintf(entry->text, sizeof entry->text, "%s", text);
            return;
        }
    }
    assay_fail(job, "the context has no room for '%s'", key);
}
