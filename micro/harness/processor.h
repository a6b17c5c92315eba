// Which processor this is, and what the counters' plain names mean on it.
#pragma once

#include "harness/counters.h"

typedef enum {
    DESIGN_OTHER,
    DESIGN_INTEL_CORE, // the large cores, from Haswell on
    DESIGN_ZEN1,
    DESIGN_ZEN2,
    DESIGN_ZEN3,
    DESIGN_ZEN4, // and Zen 5, whose events are the same
} processor_design;

processor_design processor_design_of(const char *vendor, long family, long model);
processor_design processor_here(void);
const char *processor_design_name(processor_design design);

// The first value of that name in /proc/cpuinfo, or "".
const char *processor_field(const char *name);

// Every plain name, on any design.
text_list plain_event_names(void);
// False if this design has no such event.
bool plain_event(event *found, processor_design design, const char *name);
// Whether the name is worth asking for unbidden on this design.
bool plain_event_is_usual(processor_design design, const char *name);
// How many events are sure to fit on its PMU together, beside the kernel's watchdog.
size_t processor_group_size(processor_design design);
