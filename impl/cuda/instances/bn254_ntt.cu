#define CURVE bn254
#define CURVE_CONSTANTS BN254
#include "cuda/ntt.tmpl.cuh"
