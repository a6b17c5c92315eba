// Many lives interleaved, in heaps of every age and across pauses.
#include <poll.h>

#include "cases/alloc/clauses/clauses.h"
#include "cases/alloc/model/mixture.h"
#include "cases/alloc/model/places.h"
#include "cases/alloc/model/trial.h"
#include "ref/alloc/clocks.h"

// Young heaps and old ones, with blocks that are checked in full or only at their ends.
static void live_together(void *opaque) {
    static const size_t dense_bytes[] = {256, 1 << 20, 8 << 10};
    unsigned number = *(unsigned *)opaque;
    rng generator = trial_stream(number);
    life_range whole = trial_range();
    book_open(MIXTURE_SLOTS, dense_bytes[number % COUNT_OF(dense_bytes)]);
    for (unsigned stay = 0; stay < (number % 16 == 15 ? 16 : 1); stay++) {
        places_pin(stay);
        mixture_roam(&whole, &generator, 2, 4000);
    }
    mixture_finish();
}

void model_mixture(void) {
    clocks_take_over();
    trial_need_memory((size_t)1 << 30, "a mixture of lives");
    for (unsigned number = 0; number < 32; number++)
        trial_require(trial_apart(live_together, &number, 0));
}

// In the worker itself, since a fork's child would lack the allocator's own threads. The real
// pauses are for those, and for a clock that cannot be taken over.
void model_idle(void) {
    static const int pauses_ms[] = {0, 5100, 1100, 250, 50};
    enum { LEAPS = 24 };
    rng generator = trial_stream(0);
    const life_range whole = mixture_quick_range(true);
    trial_need_memory((size_t)512 << 20, "a mixture of lives");
    clocks_take_over();
    places_pin(0);
    book_open(MIXTURE_SLOTS, 8 << 10);
    for (size_t i = 0; i < COUNT_OF(pauses_ms) + LEAPS; i++) {
        bool real = i < COUNT_OF(pauses_ms);
        trial_doing("a pause, with blocks of every kind live and freed");
        poll(NULL, 0, real ? pauses_ms[i] : 0);
        if (!real)
            clocks_leap(i);
        book_check_all();
        mixture_run(&whole, &generator, real ? 16000 : 2000);
        mixture_roam(&whole, &generator, real ? 4 : 1, 1000);
    }
    mixture_finish();
}
