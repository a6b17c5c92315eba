// What every fuzz target has, whichever engine drives it.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// Whether ASSAY_FUZZ_TRACE is set, which asks for each step in readable form on stderr.
bool tracing(void);
PRINTF_LIKE(1) void trace(const char *format, ...);

// Unless the status is STATUS_OK, prints the reason and aborts.
void expect(status outcome, const reason *why);
