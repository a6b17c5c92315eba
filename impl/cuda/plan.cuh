// Fills the C tables from classes.
#pragma once

#include <memory>

#include "base/status.h"

// Every instance has classes of the same names, and GCC would merge their PlanCalls when linking.
namespace {

// A table's `open` and `close`, for a Plan with an `open` of its own.
template <class Plan, class... Arguments>
status open_plan(void **opened, Arguments... arguments) {
    auto plan = std::make_unique<Plan>();
    status outcome = plan->open(arguments...);
    if (outcome == STATUS_OK)
        *opened = plan.release();
    return outcome;
}

template <class Plan>
void close_plan(void *plan) {
    delete static_cast<Plan *>(plan);
}

// A table's other functions, as `on_plan<&Plan::run>`.
template <auto Method>
struct PlanCall;

template <class Plan, class Result, class... Arguments, Result (Plan::*Method)(Arguments...)>
struct PlanCall<Method> {
    static Result call(void *plan, Arguments... arguments) {
        return (static_cast<Plan *>(plan)->*Method)(arguments...);
    }
};

template <auto Method>
constexpr auto on_plan = PlanCall<Method>::call;

} // namespace
