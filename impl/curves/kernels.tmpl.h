// Defines the curve_kernels named KERNELS. Beside CURVE and LANES, define WIDE: the prefix of the
// types of lanes WIDE_fr and WIDE_fp, and of WIDE_fp2, which still lacks the verbs of lanes.

#include "curves/kernels.h"

#define FIELD JOIN(WIDE, fp2)
#define BASE JOIN(WIDE, fp)
#define PART_BYTES sizeof(JOIN(CURVE, fp))
#include "field/lanes2.tmpl.h"

#define FIELD JOIN(WIDE, fr)
#include "ntt/pass.tmpl.h"

#define FIELD JOIN(WIDE, fr)
#define ELEMENT JOIN(CURVE, fr)
#include "field/products.tmpl.h"

#define FIELD JOIN(WIDE, fp)
#define ELEMENT JOIN(CURVE, fp)
#include "field/products.tmpl.h"

#define FIELD JOIN(WIDE, fp2)
#define ELEMENT JOIN(CURVE, fp2)
#include "field/products.tmpl.h"

#define FIELD JOIN(WIDE, fp)
#define ELEMENT JOIN(CURVE, fp)
#include "ec/pairs.tmpl.h"

#define FIELD JOIN(WIDE, fp2)
#define ELEMENT JOIN(CURVE, fp2)
#include "ec/pairs.tmpl.h"

const curve_kernels KERNELS = {
    {JOIN(WIDE, fr_pass), JOIN(WIDE, fr_products)},
    {JOIN(WIDE, fp_products), JOIN(WIDE, fp2_products)},
    {JOIN(WIDE, fp_add_pairs), JOIN(WIDE, fp2_add_pairs)},
};
