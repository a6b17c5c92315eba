// The two halves of `compiled`, which need different containers.
#pragma once

#include "circuit/circuit.h"
#include "lc/flat.h"

// Synthesises the circuit in full, and keeps its rows in `rows`, which is zeroed.
status compiled_record(flat_rows *rows, synthesis_report *report, const circuit *shape,
                       const allocator *memory, reason *why);
