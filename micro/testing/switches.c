// A case with five switches whose costs are planted. It waits on the clock, so that its times hold
// on a loaded machine.
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>

#include "assay.h"
#include "base/clock.h"

typedef enum { TWO, PAIR, BROKEN, FAULTS } scenario;

typedef struct {
    scenario planted;
    bool a, b, c, d, e;
} switches;

// As a GPU's memory would, this has room for only two workers.
static void take_a_seat(assay_job *job) {
    for (int seat = 0; seat < 2; seat++) {
        char name[16];
        snprintf(name, sizeof name, "seat%d", seat);
        if (flock(open(name, O_CREAT | O_RDWR, 0600), LOCK_EX | LOCK_NB) == 0)
            return;
    }
    assay_fail(job, "three workers are alive at once");
}

static void *setup(assay_job *job) {
    switches *on = assay_memory(job, sizeof *on);
    *on = (switches){(scenario)assay_word(job, "plant"),
                     assay_number(job, "a"),
                     assay_number(job, "b"),
                     assay_number(job, "c"),
                     assay_word(job, "d"),
                     assay_number(job, "e")};
    if (assay_table(job))
        take_a_seat(job);
    return on;
}

static void spend(assay_job *job, const char *phase, uint64_t microseconds) {
    for (uint64_t start = clock_wall_ns(); clock_wall_ns() - start < 1000 * microseconds;) {
    }
    assay_phase(job, phase, 1e3 * (double)microseconds);
}

static uint64_t loop(assay_job *job, void *state, uint64_t iterations) {
    const switches *on = state;
    bool two = on->planted == TWO;
    for (uint64_t i = 0; i < iterations; i++) {
        spend(job, "load", two && on->e ? 10 : 40);
        spend(job, "sort", two && on->b ? 70 : 20);
        spend(job, "merge", (two && on->d) || (on->planted == PAIR && on->a && on->c) ? 140 : 20);
        for (int page = 0; on->planted == FAULTS && page < (on->a ? 8 : 0); page++)
            *(volatile char *)assay_memory(job, 1) = 1;
    }
    return iterations;
}

static void check(assay_job *job, void *state) {
    const switches *on = state;
    if (on->planted == BROKEN && on->c)
        assay_fail(job, "c breaks it");
}

static const assay_option five[] = {
    {.name = "a", .fallback = "0", .max = 1}, {.name = "b", .fallback = "0", .max = 1},
    {.name = "c", .fallback = "0", .max = 1}, {.name = "d", .fallback = "old", .words = "old|new"},
    {.name = "e", .fallback = "0", .max = 1}, {0},
};

static const assay_case switches_case = {
    .name = "test/switches",
    .unit = "pass",
    .params =
        (const assay_option[]){
            {.name = "plant", .fallback = "two", .words = "two|pair|broken|faults"}, {0}},
    .variants =
        (const assay_variant[]){
            {.name = "plain", .switches = five},
            {.name = "large", .table = "", .switches = five, .flags = ASSAY_GPU},
            {0}},
    .setup = setup,
    .loop = loop,
    .check = check,
    .worker_seconds = 0.005,
};
ASSAY_REGISTER(switches_case)
