// Threads that really run at once, with delays. A lock around the ledger would hide races, so here
// a block carries a tag at each end, and whoever takes it checks them.
#pragma once

#include "cases/alloc/model/life.h"
#include "ref/alloc/delays.h"

enum { RACE_KINDS = 2, BURST_MAX = 2048, SHELF_MAX = 1024 };

typedef enum {
    OWN_BLOCKS, // each thread frees what it allocated
    SWAPPED,    // each trades its blocks for others'
    ONE_PRODUCER,
    ONE_CONSUMER,
    SHARINGS,
} sharing;

typedef struct {
    uint64_t seed;
    life kinds[RACE_KINDS]; // of which the calls and sizes count, and not the threads or numbers
    unsigned threads;       // with the caller
    unsigned brief;         // how many of those are replaced after every few turns
    unsigned burst;         // the most blocks that a thread allocates in a turn
    unsigned shelf;         // places at which blocks change hands
    unsigned resizes;       // down and up again, before a block's own; its kind must allow realloc
    sharing shared;
    bool kind_by_thread; // so that a lock for each size does not keep the threads apart
    bool frees_in_order; // newest first, which empties whole pages soonest
    // Against malloc_trim after a turn, and against time passing; 0 for never.
    unsigned trim_odds, leap_odds;
    bool forks, follows_growth;
    bool forks_twice; // on a second thread too
    bool exits;       // the process, while the other threads go on
    delay_settings delays;
    // If not 0, each thread takes so many turns once all are alive, or fewer if its delays end
    // first. Otherwise they go on for a few milliseconds, or if it follows growth, for as long as
    // memory grows.
    unsigned turns;
    // So many of those, the last, start only after as many others have come and gone.
    unsigned heirs;
} race_scene;

race_scene race_draw(const life_range *range, rng *generator);
// With sizes from one of the ranges that come before `band`.
race_scene race_draw_below(unsigned band, rng *generator);
void race_run(const race_scene *scene);
// The same in a child process.
void race_apart(race_scene scene);
// Scenes that would show two threads to have the same cache.
void race_small_blocks(rng *generator, unsigned scenes);
