// Reads what crash_log.h describes.
#pragma once

#include "harness/text.h"

// A line for each frame, innermost first, such as "refill at heap.c:12, in libslab.so". With no
// addr2line it has only exported names and offsets. `folder` is for scratch files.
text_list backtrace_read(const char *log, const char *folder);
