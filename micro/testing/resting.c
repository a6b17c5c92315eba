// A user's case that is measured after a rest. It writes 32 MiB and needs only the first of them.
#include <string.h>
#include <sys/mman.h>

#include "assay.h"
#include "base/clock.h"

enum { BYTES = 32 << 20, KEPT_BYTES = 1 << 20 };

typedef struct {
    char *bytes;
    uint64_t ended_ns;
} resting_state;

static bool is(const assay_job *job, const char *behaviour) {
    return strcmp(assay_table(job), behaviour) == 0;
}

static void *setup(assay_job *job) {
    resting_state *state = assay_memory(job, sizeof *state);
    state->bytes = assay_memory(job, BYTES);
    madvise(state->bytes, BYTES, MADV_NOHUGEPAGE);
    return state;
}

static uint64_t loop(assay_job *job, void *opaque, uint64_t iterations) {
    resting_state *state = opaque;
    for (uint64_t i = 0; i < iterations; i++) {
        for (size_t offset = 0; offset < BYTES; offset += 4096)
            state->bytes[offset] = 1;
        if (!is(job, "hoarding"))
            madvise(state->bytes + KEPT_BYTES, BYTES - KEPT_BYTES,
                    is(job, "lazy") ? MADV_FREE : MADV_DONTNEED);
    }
    state->ended_ns = clock_wall_ns();
    return iterations;
}

static void check(assay_job *job, void *opaque) {
    const resting_state *state = opaque;
    if (state->bytes[0] != 1 ||
        (is(job, "forgetful") && clock_wall_ns() - state->ended_ns >= 1000000000))
        assay_fail(job, "what it kept is gone");
    assay_live_bytes(job, BYTES, is(job, "boastful") ? 2 * BYTES : KEPT_BYTES);
}

#define BEHAVIOUR(text)                                                                            \
    { .name = (text), .table = (text) }

static const assay_case resting_case = {
    .name = "rest/pages",
    .unit = "pass",
    .variants = (const assay_variant[]){BEHAVIOUR("thrifty"),
                                        BEHAVIOUR("hoarding"),
                                        BEHAVIOUR("lazy"),
                                        BEHAVIOUR("forgetful"),
                                        BEHAVIOUR("boastful"),
                                        {0}},
    .setup = setup,
    .loop = loop,
    .check = check,
    .flags = ASSAY_ON_REQUEST,
};
ASSAY_REGISTER(resting_case)
