// How a call reports what went wrong.
#pragma once

#include "base/compiler.h"

BEGIN_C

typedef enum {
    STATUS_OK,
    STATUS_BAD_INPUT,
    STATUS_NO_MEMORY,
    STATUS_UNAVAILABLE, // this machine lacks something; nothing is wrong with the code
    STATUS_FAULT,       // the code under test, or the device that runs it, misbehaved
    STATUS_INVALID,     // a proof or witness is well formed, but does not hold
} status;

// A sentence for the user, written whenever a status is not STATUS_OK.
typedef struct {
    char text[1024];
} reason;

PRINTF_LIKE(2) void reason_set(reason *why, const char *format, ...);

// Fills `why` and gives `code`, for `return FAIL(...)`.
#define FAIL(why, code, ...) (reason_set(why, __VA_ARGS__), (status)(code))

END_C
