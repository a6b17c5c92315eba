// The kernel's counters, for --counters.
#include "os/progress.h"
#include "probe/probe.h"

static status open_probe(void **state, const run_options *options, json_t *context,
                         text_list *warnings, reason *why) {
    (void)context;
    if (!options->counters)
        return STATUS_OK;
    event_list *events = *state = arena_alloc(1, sizeof *events);
    processor cpu = processor_here();
    if (events_choose(events, &cpu, options->counters, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    events_fit(events, cpu.group_size, events_probe_kernel);
    if (events->missing.count > 0)
        text_list_add(warnings, text_format("%s cannot be counted: %s",
                                            text_join(&events->missing, ", "), events->advice));
    return STATUS_OK;
}

static status observe(void *state, const probe_target *target, json_t *fields, reason *why) {
    (void)why;
    const event_list *events = state;
    event_tally tally = {0};
    count_list counts;
    progress_step("counting %s", target->owner->variants[target->place].name);
    if (target->access.count(target->runner, target->variant, &events->set, &tally)) {
        events_conclude(&counts, events, &tally);
        counts_write(fields, &counts);
    }
    return STATUS_OK;
}

const probe counter_probe = {"the counters", true, open_probe, observe};
