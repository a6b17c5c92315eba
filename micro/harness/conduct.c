#include "harness/conduct.h"

#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/check.h"
#include "harness/command.h"
#include "harness/gate.h"
#include "harness/interrupt.h"
#include "harness/race.h"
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

typedef struct {
    crew *team;
    const cachegrind_setup *cachegrind; // or NULL for the gate alone
} untimed;

static void gate_and_simulate(void *context, contender *one) {
    const untimed *work = context;
    // Some variants tell only once they are open.
    if (!work->cachegrind || !contender_is_resident(one))
        gate_contender(work->team, one, NULL);
    if (work->cachegrind && contender_is_resident(one))
        crew_dismiss(work->team, one, GATE_SKIPPED, "cachegrind cannot see into a GPU");
    if (work->cachegrind && one->gate == GATE_PASS && !work->team->run->empty && !interrupted())
        cachegrind_count(work->team, one, work->cachegrind);
}

void conduct_trial(trial *run, measurement what, const cachegrind_setup *cachegrind) {
    if (run->commands) {
        commands_race(run, cachegrind);
        return;
    }
    case_input own_input = {0};
    crew team = {.run = run,
                 .input = run->input ? run->input : &own_input,
                 .strict = what == MEASURE_NOTHING,
                 .is_timed = what == MEASURE_TIME};
    if (!team.input->descriptor)
        team.input->descriptor = memfd_create("input", MFD_CLOEXEC);
    CHECK(team.input->descriptor > 0);
    cpu_set_t allowed;
    bool can_pin = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    // A simulation gets one core too, so that its threads, and so its counts, repeat.
    run->cores = what == MEASURE_COUNTS ? 1 : cores_wanted(run);
    run->cores_wanted = run->cores < CPU_SETSIZE ? run->cores : 0;
    if (can_pin)
        run->cores = pin(&allowed, run->cores, run->asked->cpus != NULL);

    untimed work = {&team, what == MEASURE_COUNTS ? cachegrind : NULL};
    if (what == MEASURE_TIME)
        timing_race(&team);
    else
        race_trial(run, &(venue){.context = &work, .gate = gate_and_simulate});

    if (can_pin)
        sched_setaffinity(0, sizeof allowed, &allowed);
    if (!run->input)
        close(own_input.descriptor);
}
