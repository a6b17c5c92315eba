// A user's library of cases, whose variants misbehave in every way that the harness must survive.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "assay.h"

typedef struct {
    uint64_t count, sum, batches;
} sum_state;

static bool is(const assay_job *job, const char *behaviour) {
    return assay_table(job) && strcmp(assay_table(job), behaviour) == 0;
}

// Notes that it has begun, and then waits for as long as there is a file hold-COUNT.
static void wait_for_release(assay_job *job) {
    char hold[32];
    snprintf(hold, sizeof hold, "hold-%s", assay_text(job, "count"));
    FILE *log = fopen("begun", "ae");
    if (log) {
        fprintf(log, "%s %s\n", assay_text(job, "count"), getenv("SLURMD_NODENAME"));
        fclose(log);
    }
    for (; access(hold, F_OK) == 0; usleep(50000))
        assay_progress(job);
}

static void *setup(assay_job *job) {
    sum_state *state = assay_memory(job, sizeof *state);
    state->count = (uint64_t)assay_number(job, "count");
    if (is(job, "absent"))
        assay_skip(job, "this machine has no abacus");
    if (is(job, "held"))
        wait_for_release(job);
    if (is(job, "chatty"))
        printf("no newline, and \033[2J\xff");
    return state;
}

static void misbehave(assay_job *job, sum_state *state) {
    bool late = ++state->batches > 1;
    if (is(job, "crash") || (is(job, "late-crash") && late)) {
        printf("last words");
        raise(SIGSEGV);
    }
    if (is(job, "exit"))
        exit(0);
    if (is(job, "interrupt") && state->count == 2)
        kill(getppid(), SIGINT);
    if (is(job, "murder") && state->count == 2)
        kill(getppid(), SIGKILL);
    while (is(job, "hang"))
        pause();
    while (is(job, "flood"))
        puts("more and more and more and more and more and more and more and more");
    state->sum += is(job, "wrong") || (is(job, "late-wrong") && late);
}

static uint64_t loop(assay_job *job, void *opaque, uint64_t iterations) {
    sum_state *state = opaque;
    for (uint64_t i = 0; i < iterations; i++) {
        state->sum = 0;
        for (volatile uint64_t k = 1; k <= state->count; k++)
            state->sum += k;
    }
    assay_phase(job, "adding", 5.0 * (double)iterations);
    misbehave(job, state);
    return iterations;
}

static void check(assay_job *job, void *opaque) {
    const sum_state *state = opaque;
    if (state->sum != state->count * (state->count + 1) / 2)
        assay_fail(job, "the sum is wrong");
    assay_digest(job, state->sum);
}

#define BEHAVIOUR(text)                                                                            \
    { .name = (text), .table = (text), .flags = ASSAY_ON_REQUEST }

static const assay_case sum_case = {
    .name = "test/sum",
    .unit = "sum",
    .params =
        (const assay_option[]){{.name = "count", .fallback = "100", .min = 1, .max = 10000}, {0}},
    .variants = (const assay_variant[]){{.name = "right"},
                                        {.name = "resident", .flags = ASSAY_GPU | ASSAY_ON_REQUEST},
                                        BEHAVIOUR("wrong"),
                                        BEHAVIOUR("crash"),
                                        BEHAVIOUR("hang"),
                                        BEHAVIOUR("flood"),
                                        BEHAVIOUR("exit"),
                                        BEHAVIOUR("late-wrong"),
                                        BEHAVIOUR("late-crash"),
                                        BEHAVIOUR("absent"),
                                        BEHAVIOUR("chatty"),
                                        BEHAVIOUR("interrupt"),
                                        BEHAVIOUR("murder"),
                                        BEHAVIOUR("held"),
                                        {0}},
    .setup = setup,
    .loop = loop,
    .check = check,
    .worker_seconds = 0.002,
};

__attribute__((constructor)) static void register_cases(void) {
    static assay_case chosen;
    chosen = sum_case;
    if (getenv("FIXTURE_NO_CHECK"))
        chosen.check = NULL;
    assay_register(&chosen, getenv("FIXTURE_OTHER_ABI") ? ASSAY_ABI + 1 : ASSAY_ABI);
}
