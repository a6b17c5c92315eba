#include "curves/curves.h"

const cpu_curve *const cpu_curves[CURVE_COUNT] = {&bls12_381_cpu, &bn254_cpu};
