// Counters' native names, through libpfm4. It is loaded only when one is asked for, since linking
// its tables would slow the start of every worker.
#pragma once

#include "base/status.h"
#include "os/text.h"
#include "worker/counters.h"

// STATUS_UNAVAILABLE if the library is not installed. `table`, unless it is NULL, is taken to be
// this processor's whatever libpfm4 detects. Only the first call in a process can name one.
status pfm_load(const char *table, reason *why);

// These two need it loaded. `name` must outlive the event.
bool pfm_event(event *found, const char *name);
// Every event of this machine's PMUs, and every EVENT:UMASK.
text_list pfm_event_names(void);
