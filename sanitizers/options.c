// The sanitizers' settings, compiled in so that they hold however a program is started.
#include "base/compiler.h"

// NOLINTBEGIN(*-reserved-*): the runtime looks for these names

// Under AFL++ an input frees little, and a long quarantine makes every malloc miss the cache.
#ifdef __AFL_COMPILER
#define QUARANTINE ":quarantine_size_mb=2"
#else
#define QUARANTINE ""
#endif

// Without abort_on_error, a Criterion test that leaks would pass.
EXPORTED const char *__asan_default_options(void) {
    return "abort_on_error=1:allocator_may_return_null=1:handle_abort=1" QUARANTINE;
}

EXPORTED const char *__ubsan_default_options(void) {
    return "print_stacktrace=1";
}

EXPORTED const char *__tsan_default_options(void) {
    return "halt_on_error=1:allocator_may_return_null=1";
}

// NOLINTEND(*-reserved-*)
