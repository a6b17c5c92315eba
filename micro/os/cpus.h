// The CPUs that assay, and so every process that it starts, may run on.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/status.h"

// For good. `list` is such as "2,4-7".
status cpus_confine(const char *list, reason *why);

// Until `cpus_unpin`. Gives how many of the wanted number there are. They start at the lowest, or
// else at the one that the kernel found free for us.
size_t cpus_pin(size_t wanted, bool from_lowest);
void cpus_unpin(void);
size_t cpus_before_pinning(void);
