// Many multiples of a group's generator, as a key's setup needs them.
#pragma once

#include "base/status.h"
#include "ec/group.h"

// Writes factors[i] times the generator to `points`, which need not be aligned. The factors are in
// Montgomery form.
status multiples_write(const group_math *group, void *points, const scalar *factors, size_t count,
                       reason *why);
