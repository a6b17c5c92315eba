// One group's tables on the GPU. Define before including:
//   CURVE            with the group, the prefix of the tables, such as CURVE_g1_cuda
//   CURVE_CONSTANTS  the prefix of its generated constants
//   GROUP_NUMBER     1 or 2

#include <algorithm>
#include <optional>

#include "cuda/arithmetic/columns.cuh"
#include "cuda/msm/sort.cuh"
#include "cuda/overlap.cuh"
#include "cuda/tables.cuh"
#include "curves/constants.h"
#include "field/inverse.h"
#include "msm/digits.h"

namespace {

#define CONSTANTS JOIN(CURVE_CONSTANTS, FP)
#if GROUP_NUMBER == 1
#define GROUP_NAME g1
#define FIELD fe
#define PRODUCT SHARED
#include "cuda/arithmetic/fp.tmpl.cuh"
using part = fe;
#define PART_NAME fe

template <class Element>
SHARED auto &top_word(Element &x) {
    return x.words[sizeof x.words / sizeof(uint32_t) - 1];
}
#else
#define GROUP_NAME g2
#define PART_NAME part
#define FIELD part
#define PRODUCT CALLED
#include "cuda/arithmetic/fp.tmpl.cuh"

#include "cuda/arithmetic/complex.tmpl.cuh"
#define FIELD fe
#define BASE part
#define OWN complex
#include "field/fp2.tmpl.h"

SHARED void fe_loose_mul(fe *out, const fe *a, const fe *b) {
    complex_mul(out, a, b, true);
}

SHARED fe fe_reduced(const fe &a) {
    return {part_reduced(a.c0), part_reduced(a.c1)};
}

// Half of an element may be zero.
SHARED void fe_negate_if(fe *a, uint32_t mask) {
    if (mask)
        fe_neg(a, a);
}

template <class Element>
SHARED auto &top_word(Element &x) {
    return x.c1.words[sizeof x.c1.words / sizeof(uint32_t) - 1];
}
#endif

#define GROUP point
#define FIELD fe
#include "ec/group.tmpl.h"

// Blocks of 128 threads on a multiprocessor: as many as the registers allow without spilling.
constexpr int XYZZ_BLOCKS = sizeof(fe) <= 32 ? 4 : sizeof(fe) <= 48 ? 3 : 2;
constexpr int AFFINE_BLOCKS = sizeof(fe) <= 48 ? 4 : 2;

const group_math &host_group = JOIN(CURVE, cpu).groups[GROUP_NUMBER - 1];

#include "cuda/points.tmpl.cuh"

#include "cuda/decode.tmpl.cuh"

#include "cuda/msm/affine.tmpl.cuh"
#include "cuda/msm/buckets.tmpl.cuh"

#include "cuda/msm/summer.tmpl.cuh"

#include "cuda/arithmetic/products.tmpl.cuh"
#include "cuda/msm/additions.tmpl.cuh"
#include "cuda/msm/msm.tmpl.cuh"
#include "cuda/msm/multiples.tmpl.cuh"

} // namespace

extern const GroupTables JOIN(JOIN(CURVE, GROUP_NAME), cuda) = {
    {open_plan<MsmPlan>, on_plan<&MsmPlan::load>, on_plan<&MsmPlan::run>,
     on_plan<&MsmPlan::sum_ones>, MsmPlan::describe, close_plan<MsmPlan>},
    rate_table_of<ProductsPlan>(),
    rate_table_of<AdditionsPlan>(),
    Multiplier::write,
};
