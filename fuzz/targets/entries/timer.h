// libslab.so's real timer, as /proc shows it.
#pragma once

// It starts, takes no signal, gives memory back no sooner than it may, and exits.
void time_two_threads(void);
// A call by the dynamic loader does not start it, and the next one does.
void call_from_loader(void);
// Once it has failed to start, idle memory goes back at once.
void fail_to_start_timer(void);
