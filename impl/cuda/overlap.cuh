// Hides transfers behind kernels. Both an upload and a sum keep their host thread busy, so each
// gets a thread, and a Device for its stream.
#pragma once

#include "base/readings.h"
#include "base/threads.h"

// Calls `ahead(turn, why)` and then `now(turn, why)` for every turn. If `in_parallel`, the next
// turn's `ahead` runs beside `now`, so they need two buffers, and the time for which `now` is kept
// waiting is added to the phase "upload".
template <class Ahead, class Now>
status overlap(size_t turns, bool in_parallel, const Ahead &ahead, const Now &now, readings *phases,
               reason *why) {
    struct Step {
        const Ahead &ahead;
        const Now &now;
        size_t turn, turns;
        uint64_t now_ns;

        static status run(void *opaque, size_t task, reason *why) {
            Step &step = *static_cast<Step *>(opaque);
            if (task == 0)
                return step.turn < step.turns ? step.ahead(step.turn, why) : STATUS_OK;
            uint64_t start = clock_wall_ns();
            status outcome = step.turn > 0 ? step.now(step.turn - 1, why) : STATUS_OK;
            step.now_ns = clock_wall_ns() - start;
            return outcome;
        }
    };
    status outcome = STATUS_OK;
    for (Step step = {ahead, now, 0, turns, 0}; step.turn <= turns && outcome == STATUS_OK;
         step.turn++) {
        uint64_t mark = clock_wall_ns();
        outcome = threads_try(in_parallel ? 2 : 1, Step::run, &step, 2, why);
        mark += step.now_ns;
        readings_lap(in_parallel ? phases : nullptr, "upload", &mark);
    }
    return outcome;
}
