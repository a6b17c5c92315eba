// Phase times in the lines that a program prints.
#pragma once

#include <regex.h>

#include "os/text.h"
#include "worker/mailbox.h"

typedef struct {
    const char *written;
    regex_t compiled;
    bool matched;
} phase_pattern;

typedef struct {
    phase_pattern *patterns;
    size_t count;
    double unit_ns; // of a time that names none; 0 if the user did not say
    bool assumed;   // such a time was then taken as seconds
} phase_reader;

// `unit` may be NULL.
status phases_open(phase_reader *reader, const text_list *patterns, const char *unit, reason *why);
void phases_close(phase_reader *reader);

// Adds the line's time to `phases` if a pattern matches it. Fails if one does and it has no time.
status phases_read(phase_reader *reader, bool *matched, readings *phases, const char *line,
                   reason *why);
