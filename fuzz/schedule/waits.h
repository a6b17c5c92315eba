// libc's ways of starting and waiting for threads, as the scheduler must see them. A thread that
// really slept would keep its turn for ever.
#pragma once

// Sends every loaded library's calls to these. In code that is linked into the program, the build
// instead renames pthread_create to scheduled_pthread_create, and so on.
void waits_take_over(void);
