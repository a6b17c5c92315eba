// An obstacle is a cause of failure that lies with the machine, and not with the code that met it.
// Each function gives a phrase that follows the name of what failed, or NULL if there is none.
#pragma once

#include <sys/resource.h>

// Call before any child is started.
void obstacle_watch(void);

// For a process that ended badly. A shell's status for a signal counts as that signal. `used` and
// `last_words` may be NULL.
const char *obstacle_behind(int wait_status, const struct rusage *used, const char *last_words);

// For one that is known to have been refused memory.
const char *obstacle_of_memory(void);

// For one that has written to this file, whose file system may have filled meanwhile.
const char *obstacle_of_disk(int descriptor);
