#define CURVE bls12_381
#define CURVE_CONSTANTS BLS12_381
#define KERNELS bls12_381_ifma
#define BEGIN_TARGET BEGIN_IFMA
#define VECTORS "field/ifma.h"
#include "curves/sliced.tmpl.h"
