// The one list of containers, from which the cases and the fuzzers take theirs.
#pragma once

#include "circuit/circuit.h"

// A BASELINE fills NAME_by_value and NAME_in_place, and the others NAME_table. A LIST builds each
// row as it goes. Stored fuzz inputs depend on the order, so a new one goes at the end.
#define FOR_EACH_CONTAINER(BASELINE, LIST, COMPILED)                                               \
    BASELINE(vec, "heap lists, as in bellpepper")                                                  \
    BASELINE(inline1, "one term inside the struct")                                                \
    BASELINE(inline2, "two terms inside the struct")                                               \
    BASELINE(inline4, "four terms inside the struct")                                              \
    LIST(pooled, "in-place addition and recycled buffers")                                         \
    LIST(arena, "8-byte terms that are only appended")                                             \
    COMPILED(compiled, "rows built once; each run computes the witness and evaluates them")

#define DECLARE_BASELINE(own, about) extern const lc_table own##_by_value, own##_in_place;
#define DECLARE_CONTAINER(own, about) extern const lc_table own##_table;
FOR_EACH_CONTAINER(DECLARE_BASELINE, DECLARE_CONTAINER, DECLARE_CONTAINER)
