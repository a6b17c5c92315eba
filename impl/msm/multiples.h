// Many multiples of a group's generator, as a key's setup needs them.
#pragma once

#include "base/status.h"
#include "ec/group.h"

BEGIN_C

// Factors in Montgomery form. Number i is values[wires[i]], or values[i] if there are no wires.
typedef struct {
    const scalar *values;
    const uint32_t *wires;
    size_t count;
} factor_list;

static inline const scalar *factor_at(const factor_list *factors, size_t i) {
    return &factors->values[factors->wires ? factors->wires[i] : i];
}

// Writes each factor times the generator to `points`, which need not be aligned.
status multiples_write(const group_math *group, void *points, const factor_list *factors,
                       reason *why);

END_C
