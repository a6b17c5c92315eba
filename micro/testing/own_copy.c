// A user's library of one case that brings its own copy of a function which assay's process has
// too. The tests build it with -DNAME=that function, -DCOPY=its result, or -DCASE, or both.
#include "assay.h"

#ifndef NAME
#define NAME stand_in
#endif

enum { RIGHT = 7 };

long NAME(void);

#ifdef COPY
long NAME(void) {
    return COPY;
}
#endif

#ifdef CASE
static long result;

static uint64_t loop(assay_job *job, void *state, uint64_t iterations) {
    (void)job, (void)state;
    for (uint64_t i = 0; i < iterations; i++)
        result = NAME();
    return iterations;
}

static void check(assay_job *job, void *state) {
    (void)state;
    if (result != RIGHT)
        assay_fail(job, "it gave %ld", result);
}

static const assay_case own_case = {.name = "own/copy",
                                    .unit = "call",
                                    .variants = (const assay_variant[]){{.name = "plain"}, {0}},
                                    .loop = loop,
                                    .check = check};
ASSAY_REGISTER(own_case)
#endif
