// A variant's "timeline": a list of {"row", "name", "start_ns", "end_ns"}.
#pragma once

#include "result/result.h"

// Does nothing if it has no span.
void set_timeline(json_t *variant, const timeline *given);

typedef struct {
    const char *name;
    double row, start_ns, end_ns;
} span;

// False for one that is damaged.
bool span_read(span *read, const json_t *written);
