// Counters by the names that `perf list` gives. Those tables are inside perf, so it is asked.
#pragma once

#include "worker/counters.h"

// `program` is perf's path. `name` must outlive the event.
bool perf_named_event(event *found, const char *program, const char *name);
