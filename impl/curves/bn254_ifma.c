#define CURVE bn254
#define CURVE_CONSTANTS BN254
#include "curves/ifma.tmpl.h"
