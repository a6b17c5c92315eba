// What the `lc` cases share: the containers as variants, and their gate.
#pragma once

#include "cases/require.h"
#include "ref/lc.h"

// The second list leaves out `compiled`, which builds no lists while it is timed.
extern const assay_variant container_variants[], list_variants[];
extern const assay_clause container_clauses[];

// Synthesises once more, counting, and gives the figures for each of `units`.
void lc_report_memory(assay_job *job, const void *plan, const circuit *wanted, size_t units);
