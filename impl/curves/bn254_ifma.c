#define CURVE bn254
#define CURVE_CONSTANTS BN254
#define KERNELS bn254_ifma
#define BEGIN_TARGET BEGIN_IFMA
#define VECTORS "field/ifma.h"
#include "curves/sliced.tmpl.h"
