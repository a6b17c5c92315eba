// The CPU's inner loops for one curve, at one width.
#pragma once

#include "ec/group.h"
#include "ntt/pass.h"

typedef struct {
    ntt_kernels scalars;
    products_function *products[GROUP_COUNT]; // of coordinates
    pairs_function *add_pairs[GROUP_COUNT];
} curve_kernels;

// Only on x86-64, and each only for its instructions.
extern const curve_kernels bls12_381_avx2, bn254_avx2, bls12_381_ifma, bn254_ifma;
