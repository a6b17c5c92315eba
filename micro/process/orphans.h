// The processes that a program leaves running when it exits, even those that left its session.
#pragma once

#include <stdbool.h>
#include <sys/resource.h>

// From now on they become our children.
void orphans_adopt(void);
// Reaps those that have ended, adding what they used. Gives the name of one that is still running,
// or NULL.
const char *orphans_reap(struct rusage *used);
// Kills those that are left, and adopts no more.
void orphans_release(void);
