#define CURVE bn254
#define CURVE_CONSTANTS BN254
#define KERNELS bn254_avx2
#define BEGIN_TARGET BEGIN_AVX2
#define VECTORS "field/avx2.h"
#include "curves/sliced.tmpl.h"
