#define CURVE bn254
#define CURVE_CONSTANTS BN254
#include "cuda/scalars.tmpl.cuh"
