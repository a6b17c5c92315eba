// What the `lc` cases share: the containers as variants, and their gate.
#pragma once

#include "cases/require.h"
#include "ref/lc/lc.h"

// The second list leaves out `compiled`, which builds no lists while it is timed. In the third it
// has more switches.
extern const assay_variant container_variants[], list_variants[], netlist_variants[];
extern const assay_clause container_clauses[];

// What the variant's switches ask for. The sizes are for `presize`.
builder_options lc_options(assay_job *job, size_t variables, size_t rows);

// As `require`, and names the limit if memory ran out under one.
void lc_require(assay_job *job, status outcome, const reason *why);

// Synthesises once more, counting, and gives the figures for each of `units`.
void lc_report_memory(assay_job *job, const void *plan, const circuit *wanted, size_t units);
