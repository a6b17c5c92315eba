// The tables of one curve's scalar field on the GPU. Define before including:
//   CURVE            the prefix of the tables, CURVE_fr_cuda
//   CURVE_CONSTANTS  the prefix of its generated constants

#include <algorithm>
#include <optional>

#include "cuda/arithmetic/columns.cuh"
#include "cuda/device.cuh"
#include "cuda/overlap.cuh"
#include "cuda/tables.cuh"
#include "curves/constants.h"
#include "field/inverse.h"
#include "ntt/gpu_layout.h"

namespace {

#define FIELD fe
#define CONSTANTS JOIN(CURVE_CONSTANTS, FR)
#define PRODUCT SHARED
#include "cuda/arithmetic/fp.tmpl.cuh"

const scalar_field &host_field = JOIN(CURVE, cpu).scalars;

fe fe_of(const scalar &value) {
    return fe_from_limbs(value.limbs);
}

fe *elements(scalar *values) {
    return reinterpret_cast<fe *>(values);
}

#include "cuda/arithmetic/factor.tmpl.cuh"
#include "cuda/pass.tmpl.cuh"

#include "cuda/arithmetic/products.tmpl.cuh"
#include "cuda/ntt.tmpl.cuh"
#include "cuda/rows.tmpl.cuh"

#include "cuda/netlist.tmpl.cuh"

#include "cuda/quotient.tmpl.cuh"

} // namespace

extern const ScalarTables JOIN(CURVE, fr_cuda) = {
    {open_plan<NttPlan>, on_plan<&NttPlan::load>, on_plan<&NttPlan::run>, on_plan<&NttPlan::read>,
     close_plan<NttPlan>},
    {open_plan<QuotientPlan>, on_plan<&QuotientPlan::load>, on_plan<&QuotientPlan::evaluate>,
     on_plan<&QuotientPlan::run>, on_plan<&QuotientPlan::read>, close_plan<QuotientPlan>},
    {open_plan<WitnessPlan>, on_plan<&WitnessPlan::load>, close_plan<WitnessPlan>},
    {open_plan<NetlistPlan>, on_plan<&NetlistPlan::load>, close_plan<NetlistPlan>},
    rate_table_of<ProductsPlan>(),
};
