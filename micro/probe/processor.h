// Which processor this is, and what the counters' plain names mean on it.
#pragma once

#include "os/text.h"
#include "worker/counters.h"

typedef enum {
    DESIGN_OTHER,
    DESIGN_INTEL_CORE, // the large cores, from Haswell on
    DESIGN_ZEN1,
    DESIGN_ZEN2,
    DESIGN_ZEN3,
    DESIGN_ZEN4, // and Zen 5, whose events are the same
} processor_design;

typedef struct {
    processor_design design;
    size_t group_size; // how many events are sure to fit on its PMU, beside the kernel's watchdog
    const char *pfm_table; // libpfm4's for it, where libpfm4 may not know this model; or NULL
    uint32_t core_pmus[CORE_TYPES_MAX]; // if it is hybrid: each type of core's, the large one first
} processor;

// `pmus` is the folder in which the kernel lists them.
processor processor_of(const char *vendor, long family, long model, const char *pmus);
processor processor_here(void);
const char *processor_design_name(processor_design design);

// The first value of that name in /proc/cpuinfo, or "".
const char *processor_field(const char *name);

// Every plain name, on any design.
text_list plain_event_names(void);
// False if this design has no such event.
bool plain_event(event *found, processor_design design, const char *name);
// Whether the name is worth asking for unbidden on this design.
bool plain_event_is_usual(processor_design design, const char *name);
