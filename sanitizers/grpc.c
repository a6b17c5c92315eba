// For assay-service. gRPC and the libraries under it are not instrumented, so ThreadSanitizer sees
// what they do through libc, but not the locks that they do it under. They never call our code, so
// no race between two of our own accesses has them on its stack.
#include "base/compiler.h"

// NOLINTNEXTLINE(*-reserved-*): the runtime looks for this name
EXPORTED const char *__tsan_default_suppressions(void) {
    return "called_from_lib:libgrpc.so\n"
           "called_from_lib:libgpr.so\n"
           "called_from_lib:libstdc++.so\n"
           "race:libabsl_\n";
}
