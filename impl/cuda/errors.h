// Whose fault a CUDA error is. Errors go by name, which needs no CUDA and is the same in every
// release of it.
#pragma once

#include "base/status.h"

BEGIN_C

// Gives STATUS_UNAVAILABLE or STATUS_NO_MEMORY, with the cause, for what is wrong with the machine,
// and STATUS_FAULT for the rest. `name` and `text` are CUDA's own.
status cuda_error_explain(const char *name, const char *text, const char *action, reason *why);

status cuda_card_check(unsigned card, unsigned visible, reason *why);

END_C
