#define CURVE bls12_381
#define CURVE_CONSTANTS BLS12_381
#define CURVE_ID CURVE_BLS12_381
#define SNARKJS_NAME "bls12381"
#include "curves/stages.tmpl.h"
