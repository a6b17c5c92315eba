// Replacements, for imports_redirect, that do something around the real function. Each function
// must take at most six integers or pointers, and give one.
#pragma once

#define FOR_EACH_MAPPING_FUNCTION(X)                                                               \
    X(mmap) X(mmap64) X(munmap) X(mremap) X(madvise) X(mprotect) X(sbrk)

typedef long any_function(long, long, long, long, long, long);

typedef struct {
    const char *name;
    const void *site; // the return address in the library
    any_function *volatile real;
    long arguments[6];
} wrapped_call;

static inline long wrapped_call_make(const wrapped_call *call) {
    const long *with = call->arguments;
    return call->real(with[0], with[1], with[2], with[3], with[4], with[5]);
}

// The file first defines `long around(const wrapped_call *)`, which makes the call.
#define DEFINE_WRAPPER(name)                                                                       \
    static long wrapped_##name(long a, long b, long c, long d, long e, long f) {                   \
        return around(&(wrapped_call){#name,                                                       \
                                      __builtin_return_address(0),                                 \
                                      (any_function *)(void (*)(void))(name),                      \
                                      {a, b, c, d, e, f}});                                        \
    }
#define LIST_WRAPPER(name) {#name, wrapped_##name},
