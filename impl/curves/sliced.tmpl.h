// Defines CURVE_avx2 or CURVE_ifma. Takes the definitions that arithmetic.tmpl.h does, and:
//   KERNELS       that name
//   BEGIN_TARGET  BEGIN_AVX2 or BEGIN_IFMA
//   VECTORS       "field/avx2.h" or "field/ifma.h"

#include "curves/kernels.h"

#ifdef __x86_64__
#include <immintrin.h>

#include "base/numbers.h"
#include "curves/arithmetic.tmpl.h"

BEGIN_TARGET

#include VECTORS

#define FIELD wide_fr
#define ELEMENT JOIN(CURVE, fr)
#define CONSTANTS JOIN(CURVE_CONSTANTS, FR)
#include "field/sliced.tmpl.h"

#define FIELD wide_fp
#define ELEMENT JOIN(CURVE, fp)
#define CONSTANTS JOIN(CURVE_CONSTANTS, FP)
#include "field/sliced.tmpl.h"

#define FIELD wide_fp2
#define BASE wide_fp
#include "field/fp2.tmpl.h"

#define WIDE wide
#include "curves/kernels.tmpl.h"

END_TARGET

#else
const curve_kernels KERNELS;
#endif
