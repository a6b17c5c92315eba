// Small netlists whose rows hold, for gates and fuzzers.
#pragma once

#include "base/rng.h"
#include "circuit/netlist/netlist.h"

enum { RANDOM_STEPS_MAX = 24, RANDOM_VALUES_MAX = 9 + 8 * RANDOM_STEPS_MAX };

// Of every gadget but the hashes. With `unpacks` a step may have 256 rows, and otherwise 70.
// Writes its values too.
status ref_random_netlist(netlist **made, scalar values[RANDOM_VALUES_MAX],
                          const scalar_field *field, size_t steps, bool unpacks, rng *generator,
                          reason *why);
