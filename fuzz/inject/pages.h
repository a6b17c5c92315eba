// A page source whose addresses are the same for every input, and whose calls can be made to fail.
#pragma once

#include "alloc/pool/source.h"

extern const page_source fuzz_pages;

// Unmaps everything.
void fuzz_pages_reset(void);
// Of the next 8 maps and remaps, those whose bits are set fail, lowest first. One at a given
// address counts too.
void fuzz_pages_fail(unsigned pattern);
// All of them fail, until the reset.
void fuzz_pages_exhaust(void);
// How many have been refused since the reset, on request or for lack of room.
size_t fuzz_pages_refusals(void);
// Aborts if any extent or huge block is still mapped.
void fuzz_pages_expect_only_bookkeeping(void);
