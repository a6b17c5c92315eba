#include "probe/profile/profiler.h"

#include <malloc.h>

#include "probe/profile/sampler.h"
#include "result/profile.h"

profiler *profiler_new(void) {
    profiler *own = arena_alloc(1, sizeof *own);
    for (size_t i = 0; i < VARIANTS_MAX; i++)
        own->members[i] = (member_profile){
            json_own(json_array()),
            json_own(json_array()),
            json_own(json_array()),
            {NULL, tally_new(), tally_new(), tally_new(), tally_new(), tally_new()}};
    return own;
}

status profiler_sample(profiler *own, double turn_cpu_ns, reason *why) {
    status outcome = sampler_open(turn_cpu_ns, why);
    own->followed = outcome == STATUS_OK ? trace_new() : NULL;
    return outcome;
}

bool profiler_stop(profiler *own) {
    if (!own->followed)
        return true;
    g_clear_pointer(&own->followed, trace_free);
    bool is_whole = sampler_close();
    // A later program's peak memory counts what it held of ours before its exec.
    malloc_trim(0);
    return is_whole;
}

static json_t *tally_of(json_t *generations, size_t generation) {
    while (json_array_size(generations) <= generation)
        json_array_append_new(generations, json_object());
    return json_array_get(generations, generation);
}

void profiler_add(profiler *own, size_t member, size_t generation, const batch_cost *cost,
                  const readings *phases, pid_t worker) {
    member_profile *log = &own->members[member];
    log->turns++;
    tally_add(tally_of(log->units, generation), "units", (double)cost->units);
    json_t *by_phase = tally_of(log->phases, generation);
    for (size_t i = 0; i < phases->count; i++)
        tally_add(by_phase, text_printable(phases->items[i].name), phases->items[i].value);
    tally_add(by_phase, PROFILE_NO_PHASE, (double)cost->wall_ns - readings_total(phases));
    if (own->followed) {
        log->all.functions = tally_of(log->functions, generation);
        trace_turn(own->followed, &log->all, cost, worker);
    }
}
