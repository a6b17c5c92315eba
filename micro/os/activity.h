// Progress on stderr for one long call, once the command has run for two seconds. A terminal gets a
// line that is redrawn, and a log a line for each activity and then one every half minute.
#pragma once

#include <stddef.h>

// Ends the one before. Print nothing on stderr until activity_end.
void activity_begin(const char *title);
// Adds "3 of 10" to the line. Any thread may call it.
void activity_count(size_t done, size_t total);
// Does nothing if none has begun.
void activity_end(void);
