// libslab.so's real timer, as /proc shows it.
#pragma once

// It starts, takes no signal, gives memory back no sooner than it may, and exits.
void time_two_threads(void);
// A call by the dynamic loader does not start it, and the next one does.
void call_from_loader(void);
