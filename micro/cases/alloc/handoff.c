#include "base/numbers.h"
#include "cases/alloc/driver.h"
#include "cases/alloc/thread_group.h"

#define RELIES_ON RELIES_ON_THREADS

// Blocks cross a ring in parcels, so that the ring's own traffic is small.
enum { PARCEL = 64, RING = 16 * PARCEL };

typedef struct {
    progress_counter sent, received; // in parcels
    rng generator;
} channel;

typedef struct {
    thread_group threads;
    const driver *at;
    uint64_t parcels; // that each channel is to have carried
    channel channels[];
} handoff_state;

static size_t channels_for(size_t threads) {
    return divide_up(threads, 2);
}

// A thread that is left over has no partner, and frees each of its own parcels.
static ALWAYS_INLINE void take_part(handoff_state *state, driver_mode mode, size_t thread) {
    const driver at = *state->at;
    channel *own = &state->channels[thread / 2];
    bool produces = thread % 2 == 0, consumes = !produces || thread + 1 == state->threads.count;
    rng generator = produces ? own->generator : (rng){0};
    for (uint64_t parcel = progress_of(produces ? &own->sent : &own->received);
         parcel < state->parcels; parcel++) {
        uint32_t first = (uint32_t)(thread / 2 * RING + parcel * PARCEL % RING);
        if (produces) {
            if (parcel >= RING / PARCEL)
                progress_await(&own->received, parcel + 1 - RING / PARCEL);
            for (uint32_t slot = first; slot < first + PARCEL; slot++)
                fill(&at, mode, slot, random_size(&at, rng_next(&generator)));
            progress_publish(&own->sent, parcel + 1);
        }
        if (consumes) {
            progress_await(&own->sent, parcel + 1);
            for (uint32_t slot = first; slot < first + PARCEL; slot++) {
                if (mode == MODE_TIMED && *at.slots[slot] != slot_tag(slot))
                    assay_fail(at.job, "a block was overwritten on its way to the other thread");
                release(&at, mode, slot);
            }
            progress_publish(&own->received, parcel + 1);
        }
    }
    if (produces)
        own->generator = generator;
}

static void run_thread(void *state, size_t thread) {
    IN_MODE(((handoff_state *)state)->at, take_part, state, thread);
}

static ALWAYS_INLINE driver *begin(assay_job *job, driver_mode mode) {
    size_t threads = (size_t)assay_number(job, "threads");
    driver *at = driver_open(job, mode, channels_for(threads) * RING);
    handoff_state *state = at->own =
        assay_memory(job, sizeof *state + channels_for(threads) * sizeof(channel));
    state->at = at;
    for (size_t pair = 0; pair < channels_for(threads); pair++)
        state->channels[pair].generator = rng_stream(assay_seed(job), pair);
    thread_group_start(&state->threads, job, threads, run_thread, state);
    return at;
}

static ALWAYS_INLINE uint64_t work(driver *at, driver_mode mode, uint64_t iterations) {
    handoff_state *state = at->own;
    (void)mode;
    state->parcels += iterations;
    thread_group_run(&state->threads);
    return iterations * PARCEL * 2 * channels_for(state->threads.count);
}

static void prepare(assay_job *job) {
    size_t threads = (size_t)assay_number(job, "threads");
    driver_require_memory(job, channels_for(threads) * RING, driver_mean_size(job), false);
}

#include "cases/alloc/workload.tmpl.h"

static const assay_case handoff_case = {
    .name = "alloc/handoff",
    .help = "one thread of each pair allocates, and the other reads and frees",
    .params = (const assay_option[]){THREADS_PARAM(
                                         "2", "on as many cores; an odd one frees its own blocks"),
                                     SIZE_PARAMS("16", "1040"),
                                     {0}},
    .flags = ASSAY_PRELOADS | ASSAY_ON_REQUEST,
    .batch_seconds = 2e-3,
    ALLOC_CASE,
};
ASSAY_REGISTER(handoff_case)
