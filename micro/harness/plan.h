// From what the user asked for to the trials to run. Every mistake is found here, before any work.
#pragma once

#include "harness/registry.h"
#include "harness/trial.h"

enum { TRIALS_MAX = 1024 };

typedef struct {
    trial *trials;
    size_t count;
    text_list warnings;
} plan;

// `pattern` is a case's name, a subject or a glob.
status plan_match(registered_case **matched, size_t *count, const char *pattern, reason *why);

status plan_make(plan *made, const request *asked, reason *why);
