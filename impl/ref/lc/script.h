// Runs operation sequences on a container and on the model, for gates and fuzzers alike.
#pragma once

#include "ref/lc/lc.h"

// By the model, over the system's allocator. Only lack of memory makes it fail.
status ref_lc_expect(synthesis *expected, const circuit *wanted, reason *why);
// The same for the tiny circuits of tests and fuzzers. It aborts if there is no memory.
synthesis ref_lc_synthesize(const circuit *wanted);

// Synthesises with the table and compares. A table that compiles does so on `shape`, whose witness
// or message differs, so that reusing any of its values would show.
status ref_lc_matches(const lc_table *table, const circuit *wanted, const circuit *shape,
                      const synthesis *expected, const allocator *memory, reason *why);
// The same, against the model.
status ref_lc_compare(const lc_table *table, const circuit *wanted, const circuit *shape,
                      reason *why);

// Does the same while the allocations numbered `first`, `first + stride` and so on fail, one in
// each run. Every run must report the lack of memory or be right, and free all that it took.
status ref_lc_starve(const lc_table *table, const circuit *wanted, size_t first, size_t stride,
                     reason *why);

// Compares or starves `count` random scripts.
status ref_lc_check_scripts(const lc_table *table, const ref_field *field,
                            const scalar_field *scalars, uint64_t seed, size_t count, bool starve,
                            reason *why);
