// Ctrl-C and its kin only set a flag, so that workers are stopped and results are kept.
#pragma once

#include <stdbool.h>

// Also ignores SIGPIPE and SIGXFSZ: a write that fails must not cost the result file.
void interrupt_catch(void);
bool interrupted(void);
// By Ctrl-C, and not by a hangup or a plain `kill`.
bool interrupted_by_key(void);
// Dies of the signal that was caught, if any, as the shell expects.
void interrupt_reraise(void);
