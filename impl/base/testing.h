// For the Criterion tests.
#pragma once

#include <criterion/criterion.h>
#include <string.h>

#include "base/status.h"

// Both need a `reason why` in scope, which the call fills.
#define ASSERT_OK(call)                                                                            \
    do {                                                                                           \
        status outcome_ = (call);                                                                  \
        cr_assert_eq(outcome_, STATUS_OK, "%s", why.text);                                         \
    } while (0)

#define ASSERT_FAILS(call, code, words)                                                            \
    do {                                                                                           \
        status outcome_ = (call);                                                                  \
        cr_assert_eq(outcome_, code, "got status %d", outcome_);                                   \
        cr_assert(strstr(why.text, words), "'%s' lacks '%s'", why.text, words);                    \
    } while (0)
