// Pairs up a function's source lines across two builds, between which an edit may have moved them.
#pragma once

#include <jansson.h>

// What a line is tallied under. `first_line` is where its function is declared.
const char *lines_key(const char *file, int line, int first_line);

// From two tallies of nanoseconds, the few lines that changed most in the direction of `change_ns`,
// as a profile's row lists them. The caller releases the list.
json_t *lines_changed(json_t *ours, json_t *theirs, double change_ns);
