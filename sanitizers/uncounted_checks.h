// For the coverage flavour. No input can break an invariant of right code, so that is not counted
// as a branch to reach. The invariants are still checked.
#pragma once

#include "base/check.h"

static inline int check_uncounted(int holds, const char *file, const char *function,
                                  const char *condition) {
    if (!holds)
        check_failed(file, function, condition);
    return 1;
}

// These warnings do not look into an array's size either. The other flavours have them.
#pragma clang diagnostic ignored "-Wuninitialized"
#pragma clang diagnostic ignored "-Wunused-but-set-variable"

#undef CHECK
#undef ASSERT
// Clang evaluates an array's size, but counts nothing in it, such as the false sides of an `&&`.
#define CHECK(condition)                                                                           \
    ((void)(char(*)[check_uncounted(!!(condition), __FILE__, __func__, #condition)])0)
#define ASSERT CHECK
