// What each instance gives the module.
#pragma once

#include "cuda/plan.cuh"
#include "curves/curves.h"

struct ScalarTables {
    ntt_table ntt;
    quotient_table quotient;
    witness_table witness;
    netlist_table netlist;
    rate_table products;
};

struct GroupTables {
    msm_table msm;
    rate_table products, additions;
    status (*multiples)(void *points, const factor_list *factors, reason *why);
};

template <class Plan>
constexpr rate_table rate_table_of() noexcept {
    return {open_plan<Plan>, on_plan<&Plan::run>, on_plan<&Plan::read>, close_plan<Plan>};
}
