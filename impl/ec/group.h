// A group's arithmetic as a table, for code that serves every group.
//
// A point is affine, x then y, each in Montgomery form; a G2 coordinate is c0 then c1. Infinity is
// all zeros. An XYZZ point is twice as long, and zeros are infinite there too.
#pragma once

#include <stdbool.h>

#include "field/lanes.h"
#include "field/scalar.h"

typedef enum { GROUP_G1, GROUP_G2, GROUP_COUNT } group_id;

enum { POINT_BYTES_MAX = 192 };

// Room for a point of any group.
typedef struct {
    uint64_t limbs[POINT_BYTES_MAX / 8];
} any_point;

// sum = left + right, or left - right. Both are finite, and `sum` may be either of them, but no
// other pair's operand.
typedef struct {
    const char *left, *right;
    char *sum;
    bool subtracts;
    struct {
        bool negated;
        bool spends_right;
        uint32_t bucket;
    } __attribute__((packed)) note; // the caller's
} point_pair;

// Of scratch space, for each pair of a batch that is a multiple of WIDEST_LANES.
static inline size_t pair_scratch_bytes(size_t point_bytes) {
    return 5 * point_bytes;
}

// Adds a batch of pairs with one inversion. `scratch` is aligned to 64 bytes.
typedef void pairs_function(const point_pair *pairs, size_t count, void *scratch);

// The prime field of the coordinates, or of their halves in G2.
typedef struct {
    size_t limbs;
    const uint64_t *modulus, *r_squared;
    products_function *products;
} base_field;

typedef struct {
    size_t point_bytes;
    const void *generator;
    const scalar_field *scalars;
    const base_field *base;
    pairs_function *add_pairs;
    void (*negate)(void *point);
    // Adds a point to an XYZZ sum.
    void (*accumulate)(void *sum, const void *point);
    // Writes the affine sum of 2^i terms[i], for XYZZ terms: the serial end of an MSM.
    void (*horner)(void *sum, const void *terms, size_t count);
    // Writes the sum of a few points times plain factors, which may be as large as r.
    void (*combine)(void *sum, const void *const *points, const scalar *factors, size_t count);
    // Infinity is on the curve. Coordinates must be reduced.
    bool (*is_on_curve)(const void *point);
} group_math;

// No point of odd order has y = 0.
static inline bool point_is_infinite(const void *point, size_t point_bytes) {
    const uint64_t *limbs = (const uint64_t *)point;
    for (size_t i = point_bytes / 16; i < point_bytes / 8; i++)
        if (limbs[i] != 0)
            return false;
    return true;
}
