// What a fuzz target prints for one input: its steps, and then the report of any fault.
#pragma once

#include "os/text.h"

// A sanitizer's summary, which names the place, or else the first line of the report. What varies
// from one input to the next is left out: addresses, and numbers but for those of source lines.
const char *trace_cause(const text_list *lines);

// Unless it is to be `whole`, the middle of a long one is left out. Gives what was shown.
text_list trace_print(const text_list *lines, bool whole);
