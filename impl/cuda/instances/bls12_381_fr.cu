#define CURVE bls12_381
#define CURVE_CONSTANTS BLS12_381
#include "cuda/scalars.tmpl.cuh"
