// The workloads that `assay calibrate` races against themselves, as plans.
#pragma once

#include "plan/plan.h"

#define WORKLOAD_WORDS "loop|memory|threads|program|builds|unaligned|edited|objects"

typedef struct {
    const char *name; // NULL for a case that the user named
    bool is_small_loop;
    plan model; // of one case; its variants all run the same code
} workload;

// Fails with STATUS_UNAVAILABLE if this assay was installed without what the workload needs.
status workload_of_name(workload *made, const char *name, const run_options *options, reason *why);
status workload_of_case(workload *made, const request *asked, reason *why);
