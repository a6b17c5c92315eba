// A curve's fields and groups: CURVE_fr, _fp, _fp2, _g1 and _g2. Define before including:
//   CURVE            the prefix of its types
//   CURVE_CONSTANTS  the prefix of its generated constants

#include "curves/constants.h"

#define FIELD JOIN(CURVE, fr)
#define CONSTANTS JOIN(CURVE_CONSTANTS, FR)
#include "field/fp.tmpl.h"

#define FIELD JOIN(CURVE, fp)
#define CONSTANTS JOIN(CURVE_CONSTANTS, FP)
#include "field/fp.tmpl.h"

#define FIELD JOIN(CURVE, fp2)
#define BASE JOIN(CURVE, fp)
#include "field/fp2.tmpl.h"

#define GROUP JOIN(CURVE, g1)
#define FIELD JOIN(CURVE, fp)
#include "ec/group.tmpl.h"

#define GROUP JOIN(CURVE, g2)
#define FIELD JOIN(CURVE, fp2)
#include "ec/group.tmpl.h"
