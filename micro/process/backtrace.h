// Turns a crash log into lines that name each frame's function and place.
#pragma once

#include "os/text.h"

// Innermost first. Empty if there is no log.
text_list backtrace_read(const char *log);
