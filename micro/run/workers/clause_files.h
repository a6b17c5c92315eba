// How shared clauses went, kept as files so that a node runs each once for all of its tasks.
#pragma once

#include "run/case_run.h"

// These do nothing unless the workspace has a folder for them. A file that cannot be written or
// read only means that its clause runs again.
bool clause_recall(gate_report *report, const workspace *shared, const clause_info *clause,
                   const variant_plan *one);
void clause_keep(const gate_report *report, const workspace *shared, const clause_info *clause,
                 const variant_plan *one);
