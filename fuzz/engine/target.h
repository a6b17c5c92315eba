// What every fuzz target has, whichever engine drives it. Settings come from the environment:
//
//   ASSAY_FUZZ_TRACE    print each step in readable form, on stderr
//   ASSAY_FUZZ_LIBRARY  a user's library, to take the place of our code
//   ASSAY_FUZZ_CUDA     the CUDA module, to take the place of the CPU's stages and the emulator
//   ASSAY_FUZZ_THREADS  start real threads, where otherwise they take turns so that runs repeat
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/status.h"
#include "engine/choices.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

// For that to call. Under ASan a leak of memory, a mapping or a descriptor is a fault at once, in
// the input that caused it.
int run_input(void run(choices input), const uint8_t *bytes, size_t size);

// It runs by itself. This is for a target that starts before the constructors.
void read_environment(void);

// For a target whose inputs may rightly take longer than the usual limit.
int run_slow_input(void run(choices input), const uint8_t *bytes, size_t size);
// For one that is making progress through work that has a bound of its own.
void restart_hang_limit(void);

bool tracing(void);
PRINTF_LIKE(1) void trace(const char *format, ...);

// NULL if none was given.
const char *given_library(void);
// From here on the code under test sees this many cores.
void pretend_cores(size_t cores);

// Prints the fault and aborts.
__attribute__((noreturn)) PRINTF_LIKE(1) void fault(const char *format, ...);
// Unless the status is STATUS_OK, prints the reason and aborts.
void expect(status outcome, const reason *why);
// A fault unless the status is the wanted one, and its reason has those words.
void expect_refused(status outcome, status wanted, const char *words, const reason *why);
// As `expect`, for what keeps the target from starting at all. It exits with 2.
void require_to_start(status outcome, const reason *why);

// A target whose steps can stand for many calls writes each call here as a step of its own. The
// minimiser can then drop them one by one.
enum { SPELLING_MAX = 1 << 20 };
typedef struct {
    size_t size;
    uint8_t bytes[SPELLING_MAX];
} spelling;
extern spelling *spelt_input; // NULL unless it is wanted
// Gives where the copy is, or NULL.
void *spell(const void *step, size_t size);

// Set by a target whose steps all have this size, so that the minimiser keeps them whole.
extern size_t step_bytes;

// Set by a target whose subject keeps its state, so that each input needs a fresh process.
extern bool needs_fresh_process;
