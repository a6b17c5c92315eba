#include "ec/encoding.h"

#include <string.h>

#include "base/numbers.h"
#include "field/montgomery.h"

// Few enough to stay in the first-level cache between their two passes.
enum { AT_ONCE = 128 };
enum { AHEAD = 8, LINE = 64 };

// Reversing a whole coordinate also swaps the halves of one in G2. `to` may be `from`.
static void reverse_coordinates(uint64_t *to, const char *from, size_t point_bytes) {
    const size_t limbs = point_bytes / 16;
    for (size_t first = 0; first < 2 * limbs; first += limbs) {
        for (size_t low = first, high = first + limbs - 1; low < high; low++, high--) {
            uint64_t pair[2];
            memcpy(&pair[0], from + 8 * low, sizeof *pair);
            memcpy(&pair[1], from + 8 * high, sizeof *pair);
            to[low] = __builtin_bswap64(pair[1]);
            to[high] = __builtin_bswap64(pair[0]);
        }
    }
}

static bool is_reduced(const base_field *base, const uint64_t *number) {
    size_t limb = base->limbs - 1;
    while (limb > 0 && number[limb] == base->modulus[limb])
        limb--;
    return number[limb] < base->modulus[limb];
}

static size_t numbers_in(const group_math *group, size_t points) {
    return points * group->point_bytes / (group->base->limbs * sizeof(uint64_t));
}

size_t points_decode_each(const group_math *group, void *points, const char *const *from,
                          size_t count) {
    static const char infinite[POINT_BYTES_MAX] = {ENCODED_INFINITE};
    const base_field *base = group->base;
    const size_t bytes = group->point_bytes, limbs = bytes / sizeof(uint64_t);
    size_t malformed = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t *point = (uint64_t *)points + i * limbs;
        for (size_t byte = 0; byte < bytes + LINE && i + AHEAD < count; byte += LINE)
            __builtin_prefetch(from[i + AHEAD] + min_size(byte, bytes - 1));
        reverse_coordinates(point, from[i], bytes);
        // A flag puts x out of range. Zeros without the flag are no point either.
        bool finite = !point_is_infinite(point, bytes);
        for (size_t first = 0; first < limbs; first += base->limbs)
            finite &= is_reduced(base, point + first);
        if (UNLIKELY(!finite)) {
            malformed += memcmp(from[i], infinite, bytes) != 0;
            memset(point, 0, bytes);
        }
    }
    base->products(points, points, base->r_squared, 0, numbers_in(group, count), 1);
    return malformed;
}

size_t points_decode(const group_math *group, void *points, const void *encoded, size_t count) {
    size_t malformed = 0;
    for (size_t first = 0; first < count; first += AT_ONCE) {
        const char *from[AT_ONCE];
        const size_t some = min_size(AT_ONCE, count - first);
        for (size_t i = 0; i < some; i++)
            from[i] = (const char *)encoded + (first + i) * group->point_bytes;
        malformed +=
            points_decode_each(group, (char *)points + first * group->point_bytes, from, some);
    }
    return malformed;
}

void points_encode(const group_math *group, void *points, size_t count) {
    const uint64_t plain_one[LIMBS_MAX] = {1};
    const size_t bytes = group->point_bytes;
    for (size_t first = 0; first < count; first += AT_ONCE) {
        const size_t some = min_size(AT_ONCE, count - first);
        char *point = (char *)points + first * bytes;
        group->base->products(point, point, plain_one, 0, numbers_in(group, some), 1);
        for (size_t i = 0; i < some; i++, point += bytes) {
            const bool infinite = point_is_infinite(point, bytes);
            reverse_coordinates((uint64_t *)point, point, bytes);
            if (infinite)
                point[0] = ENCODED_INFINITE;
        }
    }
}
