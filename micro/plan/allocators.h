// One command under each of several allocators.
#pragma once

#include "plan/plan.h"

// Refuses a variant whose library could not replace malloc.
status allocator_check(const variant_plan *one, reason *why);
// The library's path as LD_PRELOAD can take it, from any folder.
const char *path_for_loader(const char *path);

// `allocators` are written as the variants of a case that preloads them are, so the catalog must
// be loaded.
status plan_under_allocators(plan *made, const plan *of_one_command, const text_list *allocators,
                             reason *why);
