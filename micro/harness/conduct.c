#include "harness/conduct.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/check.h"
#include "harness/gate.h"
#include "harness/interrupt.h"
#include "harness/plan.h"
#include "harness/timing.h"

static size_t cores_wanted(const trial *run) {
    int64_t cores = run->declared->flags & ASSAY_ALL_CORES ? CPU_SETSIZE : 1;
    for (const assay_option *param = run->declared->params; param && param->name; param++)
        if (param->kind == ASSAY_CORES)
            option_number(&cores, settings_get(&run->params, param->name));
    return cores > 1 ? (size_t)cores : 1;
}

// Workers inherit this. The parent shares their cores, so that a lone one never idles between
// batches. Unless the user chose them, they start at the one that the kernel found free for us.
static size_t pin(const cpu_set_t *allowed, size_t wanted, bool from_lowest) {
    int current = sched_getcpu();
    size_t first = from_lowest || current < 0 ? 0 : (size_t)current, count = 0;
    cpu_set_t chosen;
    CPU_ZERO(&chosen);
    for (size_t i = 0; i < CPU_SETSIZE && count < wanted; i++) {
        if (CPU_ISSET((first + i) % CPU_SETSIZE, allowed)) {
            CPU_SET((first + i) % CPU_SETSIZE, &chosen);
            count++;
        }
    }
    sched_setaffinity(0, sizeof chosen, &chosen);
    return count;
}

void conduct_trial(trial *run, measurement what, const cachegrind_setup *cachegrind) {
    crew team = {
        .run = run, .input = memfd_create("input", MFD_CLOEXEC), .strict = what == MEASURE_NOTHING};
    CHECK(team.input > 0);
    worker hands[CONTENDERS_MAX] = {0};
    cpu_set_t allowed;
    bool can_pin = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    // A simulation gets one core too, so that its threads, and so its counts, repeat.
    run->cores = what == MEASURE_COUNTS ? 1 : cores_wanted(run);
    if (can_pin)
        run->cores = pin(&allowed, run->cores, run->asked->cpus != NULL);

    for (size_t i = 0; i < run->contender_count; i++) {
        contender *one = &run->contenders[i];
        bool resident = contender_is_resident(one);
        if (one->gate != GATE_PASS)
            continue;
        // Every contender starts as passing, so none may get past this loop unexamined.
        if (interrupted() || run->refused)
            crew_dismiss(&team, one, GATE_SKIPPED, "the trial ended before its gate");
        else if (what == MEASURE_COUNTS && resident)
            crew_dismiss(&team, one, GATE_SKIPPED, "cachegrind cannot see into a GPU");
        else
            gate_contender(&team, one, what == MEASURE_TIME && resident ? &hands[i] : NULL);
        if (what == MEASURE_COUNTS && one->gate == GATE_PASS && !run->empty && !interrupted())
            cachegrind_count(&team, one, cachegrind);
    }
    if (what == MEASURE_TIME && !run->empty)
        timing_race(&team, hands);
    for (size_t i = 0; i < run->contender_count; i++)
        worker_kill(&hands[i]);

    if (can_pin)
        sched_setaffinity(0, sizeof allowed, &allowed);
    close(team.input);
}
