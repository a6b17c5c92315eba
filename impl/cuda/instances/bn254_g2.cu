#define CURVE bn254
#define CURVE_CONSTANTS BN254
#define GROUP_NUMBER 2
#include "cuda/group.tmpl.cuh"
