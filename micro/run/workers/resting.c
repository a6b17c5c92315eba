#include "run/workers/resting.h"

#include <math.h>

#include "base/memory.h"
#include "os/progress.h"
#include "process/interrupt.h"
#include "result/memory.h"
#include "result/read.h"

enum { ROUNDS = FOOTPRINT_PROCESSES_MIN };

typedef struct {
    worker process;
    bool has_own_peak; // from the gate
} rester;

bool resting_is_wanted(const variant_run *one) {
    return json_object_get(one->findings, "live_bytes") != NULL;
}

// Leaves the worker resting, and gives the most that it has held.
static double begin_rest(worker *own, worker_group *group, variant_run *one) {
    if (one->gate.outcome != GATE_PASS || !resting_is_wanted(one) || interrupted() ||
        group->run->refused)
        return 0;
    progress_step("measuring the memory of %s", one->planned->name);
    if (!worker_start(own, group, one, NULL) || !worker_order(own, ORDER_SETUP, 0) ||
        !worker_order(own, ORDER_BATCH, 1))
        return 0;
    worker_send(own, ORDER_REST, 0);
    return worker_peak_bytes(own);
}

// The check comes last, since memory that is given back during the rest may be the wrong memory.
static void end_rest(rester *resting) {
    worker *own = &resting->process;
    if (!own->pid || !worker_await(own, ORDER_REST, 0))
        return;
    json_t *fields = own->serves->findings;
    double resident = (double)own->box->resident_bytes, lazy = (double)own->box->lazy_bytes;
    if (!resting->has_own_peak)
        variant_note_peak(own->serves, worker_peak_bytes(own));
    memory_note(fields, &memory_measures[MEMORY_RESIDENT], resident);
    if (lazy > 0)
        set_integer(fields, "lazy_bytes", fmax(lazy, get_number(fields, "lazy_bytes")));
    if (worker_order(own, ORDER_CHECK, 0))
        worker_retire(own);
}

// The workers load one at a time, and rest together. A round has as many as a race, so it fits in
// memory, and the next joins it if there is plenty of room.
void resting_measure(worker_group *group, variant_run *const *variants, size_t count) {
    rester all[ROUNDS * VARIANTS_MAX] = {0};
    for (size_t i = 0; i < ROUNDS * count; i++)
        all[i].has_own_peak = json_object_get(variants[i % count]->findings, "peak_bytes") != NULL;
    for (size_t round = 1, begun = 0, ended = 0; round <= ROUNDS; round++) {
        double held = 0;
        for (size_t i = 0; i < count; i++)
            held += begin_rest(&all[begun++].process, group, variants[i]);
        if (round == ROUNDS || (held > 0 && (double)memory_free_bytes() < 2 * held))
            while (ended < begun)
                end_rest(&all[ended++]);
    }
}
