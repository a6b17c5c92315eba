// One command under each of several allocators.
#pragma once

#include "plan/plan.h"

// `allocators` are written as the variants of a case that preloads them are, so the catalog must
// be loaded.
status plan_under_allocators(plan *made, const plan *of_one_command, const text_list *allocators,
                             reason *why);
