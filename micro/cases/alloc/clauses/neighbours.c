// A few blocks whose sizes are small multiples of one unit. They fit each other's gaps exactly, so
// splitting, merging and growing in place take the paths that leave no remainder.
#include "cases/alloc/clauses/neighbours.h"

#include "base/numbers.h"
#include "cases/alloc/model/book.h"
#include "cases/alloc/model/trial.h"
#include "ref/alloc/clocks.h"

enum { SLOTS = 6, MULTIPLE_MAX = 4 };

typedef struct {
    size_t unit, header; // a block is smaller by the second, in case the allocator adds one
    rng generator;
} neighbourhood;

static void take_step(neighbourhood *scene) {
    const uint32_t slot = rng_below(&scene->generator, SLOTS),
                   luck = rng_below(&scene->generator, 8);
    const size_t multiple = 1 + rng_below(&scene->generator,
                                          1 + rng_below(&scene->generator, MULTIPLE_MAX)),
                 size = multiple * scene->unit - scene->header;
    const call_kind kind = !book.blocks[slot].start ? (luck % 2 ? CALL_CALLOC : CALL_MALLOC)
                           : luck % 2               ? CALL_REALLOC
                                                    : CALL_FREE;
    book_call((alloc_call){kind, 0, kind == CALL_FREE ? 0 : size, 1}, slot);
    if (luck == 0 && trial.trim)
        trial.trim(0);
    if (luck == 2)
        clocks_leap(rng_next(&scene->generator));
}

// A large block is costly to clear or copy, so it gets fewer steps.
static void walk(void *opaque) {
    enum { STEPS_MAX = 1200, BYTES = 48 << 20 };
    neighbourhood *scene = opaque;
    trial_doing(
        "malloc, calloc, realloc and free of %d blocks of 1 to %d times %zu bytes, less %zu", SLOTS,
        MULTIPLE_MAX, scene->unit, scene->header);
    book_open(SLOTS, 256);
    for (size_t steps = min_size(STEPS_MAX, 40 + BYTES / scene->unit); steps > 0; steps--)
        take_step(scene);
    book_check_all();
}

void churn_neighbours(rng *generator) {
    for (size_t unit = 1 << 10; unit <= 1 << 20; unit *= 2)
        for (size_t header = 0; header <= 16; header += 16)
            trial_require(trial_apart(
                walk, &(neighbourhood){unit, header, rng_stream(rng_next(generator), 0)}, 0));
}
