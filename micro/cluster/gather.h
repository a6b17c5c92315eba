// Makes one result of those of a run's tasks.
#pragma once

#include "cluster/folder.h"

typedef struct {
    json_t *result;
    size_t finished;
    size_t unfinished; // and not given up
    size_t retriable;  // given up, though no input was at fault
    json_t *excuses;   // why tasks were not run, each with how many
} gathering;

// `excuses` has a reason for each task that was given up, or NULL.
gathering gather(const cluster_run *run, const char *const *excuses);
