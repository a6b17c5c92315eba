// For the coverage flavour. No input can break an invariant of right code, so that is not counted
// as a branch to reach. The invariants are still checked.
#pragma once

#include "base/check.h"

static inline void check_uncounted(int holds, const char *file, const char *function,
                                   const char *condition) {
    if (!holds)
        check_failed(file, function, condition);
}

#undef CHECK
#undef ASSERT
#define CHECK(condition) check_uncounted(!!(condition), __FILE__, __func__, #condition)
#define ASSERT CHECK
