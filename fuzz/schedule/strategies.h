// Ways of choosing which thread runs next, and where it is paused.
#pragma once

#include "schedule/turns.h"

typedef enum {
    // Never pauses a thread.
    STRATEGY_WHOLE_CALLS,
    // Probabilistic concurrency testing (Burckhardt et al., ASPLOS 2010). Threads have random
    // priorities, and the running one drops to the lowest at d - 1 random points. Among n threads
    // and k points, that finds a fault of depth d with probability 1 / (n k^(d-1)) or more.
    STRATEGY_PCT,
    // Pauses a thread where its code has seldom been, and then another just as it touches what the
    // first was using. It promises nothing, but does not grow less likely to hit as runs get
    // longer.
    STRATEGY_CONFLICTS,
    // The same, led by what schedule/windows.h sees. Only this one notes landmarks.
    STRATEGY_WINDOWS,
} strategy_kind;

// `has_work` says whether a resting thread could begin something. `points` is an estimate of k.
void strategy_begin(strategy_kind kind, bool has_work(size_t thread), size_t points);

// As a turn_source's. There is no next thread once the workers have nothing left to do.
bool strategy_next(uint8_t *thread, const schedule_point *stopped_at);
bool strategy_pauses(const schedule_point *before);
void strategy_branch(void);
// Whether the thread that has just stopped had met a paused one, which is likely to go on next.
bool strategy_has_partner(void);
// For the next turn, which then does not count towards the length of any pause. It must be resting,
// and have work.
void strategy_prefer(size_t thread);
// Whether threads are being paused for many turns.
bool strategy_wants_long_run(void);

static inline uint32_t draw(size_t bound) {
    return rng_below(&turn_luck, (uint32_t)bound);
}

// From 1 to below 2^bits, with every bit length as likely as any other.
static inline uint32_t draw_scaled(unsigned bits) {
    const uint32_t least = 1U << draw(bits);
    return least + draw(least);
}

static inline bool one_in(uint32_t odds) {
    return draw(odds) == 0;
}
