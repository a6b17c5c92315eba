#define CURVE bn254
#define CURVE_CONSTANTS BN254
#define CURVE_ID CURVE_BN254
#define SNARKJS_NAME "bn128"
#include "curves/stages.tmpl.h"
