#define CURVE bls12_381
#define CURVE_CONSTANTS BLS12_381
#define GROUP_NUMBER 1
#include "cuda/group.tmpl.cuh"
