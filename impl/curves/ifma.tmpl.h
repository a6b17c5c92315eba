// Defines CURVE_ifma. Takes the definitions that arithmetic.tmpl.h does.

#include "curves/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#include "base/numbers.h"
#include "curves/arithmetic.tmpl.h"

BEGIN_IFMA

#define FIELD wide_fr
#define ELEMENT JOIN(CURVE, fr)
#define CONSTANTS JOIN(CURVE_CONSTANTS, FR)
#include "field/ifma.tmpl.h"

#define FIELD wide_fp
#define ELEMENT JOIN(CURVE, fp)
#define CONSTANTS JOIN(CURVE_CONSTANTS, FP)
#include "field/ifma.tmpl.h"

#define FIELD wide_fp2
#define BASE wide_fp
#include "field/fp2.tmpl.h"

#define LANES WIDEST_LANES
#define WIDE wide
#define KERNELS JOIN(CURVE, ifma)
#include "curves/kernels.tmpl.h"

END_IFMA

#else
const curve_kernels JOIN(CURVE, ifma);
#endif
