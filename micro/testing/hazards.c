// Cases that are sound by their own checks, but that the harness could misjudge or mistime.
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "assay.h"
#include "base/clock.h"

static bool is(const assay_job *job, const char *behaviour) {
    return strcmp(assay_table(job), behaviour) == 0;
}

static void *spin(void *unused) {
    for (uint64_t start = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
         clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start < 500000;) {
    }
    return unused;
}

// Stops the parent and itself, as Ctrl-Z or a batch system would, for longer than the time limit.
static void pause_everything(void) {
    pid_t parent = getppid(), self = getpid();
    if (fork() == 0) {
        kill(parent, SIGSTOP);
        kill(self, SIGSTOP);
        sleep(3);
        kill(parent, SIGCONT);
        usleep(300000);
        kill(self, SIGCONT);
        _exit(0);
    }
    usleep(100000);
}

static void *setup(assay_job *job) {
    if (is(job, "paused"))
        pause_everything();
    for (int step = 0; is(job, "slow") && step < 30; step++) {
        usleep(100000);
        assay_progress(job);
    }
    bool greedy = is(job, "greedy");
    char *block = greedy ? malloc((size_t)1 << 40) : NULL;
    if (greedy)
        *(volatile char *)block = 1;
    if (is(job, "huge"))
        assay_memory(job, (size_t)1 << 46);
    return block;
}

static uint64_t loop(assay_job *job, void *state, uint64_t iterations) {
    (void)state;
    for (uint64_t i = 0; i < iterations; i++) {
        pthread_t thread;
        if (is(job, "threaded") && pthread_create(&thread, NULL, spin, NULL) == 0)
            pthread_join(thread, NULL);
        spin(NULL);
    }
    return iterations;
}

static void check(assay_job *job, void *state) {
    (void)state;
    const char *flavour = getenv("HAZARD_FLAVOUR");
    assay_digest(job, is(job, "other") || assay_number_or(job, "other", 0) || flavour ? 2 : 1);
    if (getenv("HAZARD_TOKEN"))
        assay_fact(job, "has_token", 1);
}

#define BEHAVIOUR(text)                                                                            \
    { .name = (text), .table = (text) }

static const assay_variant variants[] = {
    {.name = "plain",
     .table = "plain",
     .switches = (const assay_option[]){{.name = "other", .fallback = "0", .max = 1},
                                        {.name = "idle", .fallback = "0", .max = 1},
                                        {0}}},
    BEHAVIOUR("other"),
    BEHAVIOUR("threaded"),
    BEHAVIOUR("paused"),
    BEHAVIOUR("slow"),
    BEHAVIOUR("greedy"),
    BEHAVIOUR("huge"),
    {0}};

#define HAZARD_CASE                                                                                \
    .unit = "spin", .variants = variants, .setup = setup, .loop = loop, .check = check

static const assay_case strict_case = {
    .name = "hazard/strict", .flags = ASSAY_ON_REQUEST, HAZARD_CASE};
ASSAY_REGISTER(strict_case)

static const assay_case lenient_case = {
    .name = "hazard/lenient", .flags = ASSAY_ON_REQUEST | ASSAY_OUTPUTS_MAY_DIFFER, HAZARD_CASE};
ASSAY_REGISTER(lenient_case)
