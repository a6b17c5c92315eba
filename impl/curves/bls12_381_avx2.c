#define CURVE bls12_381
#define CURVE_CONSTANTS BLS12_381
#define KERNELS bls12_381_avx2
#define BEGIN_TARGET BEGIN_AVX2
#define VECTORS "field/avx2.h"
#include "curves/sliced.tmpl.h"
