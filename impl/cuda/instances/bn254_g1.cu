#define CURVE bn254
#define CURVE_CONSTANTS BN254
#define GROUP_NUMBER 1
#include "cuda/group.tmpl.cuh"
