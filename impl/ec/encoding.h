// Points in Zcash's uncompressed encoding, as bellman's keys hold them: x then y, plain and
// big-endian, with a G2 coordinate's c1 before its c0. It is as long as a point in memory, and need
// not be aligned.
#pragma once

#include "base/compiler.h"
#include "ec/group.h"

BEGIN_C

// In the first byte. The rest of an infinite point is zero.
enum { ENCODED_INFINITE = 0x40 };

// Decodes the point at each from[i]. One that has a number out of range, or another flag, becomes
// infinite; gives how many of those there were. None is tested against the curve.
size_t points_decode_each(const group_math *group, void *points, const char *const *from,
                          size_t count);
// The same for a list.
size_t points_decode(const group_math *group, void *points, const void *encoded, size_t count);

// In place.
void points_encode(const group_math *group, void *points, size_t count);

END_C
