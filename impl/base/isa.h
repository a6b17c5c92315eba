// The instructions that field arithmetic uses, chosen at run time.
#pragma once

#include "base/compiler.h"

BEGIN_C

// Each includes those before it.
typedef enum {
    ISA_PORTABLE,
    ISA_ADX,  // MULX, ADCX and ADOX
    ISA_AVX2, // on four elements at a time
    ISA_IFMA, // AVX-512 IFMA, on eight elements at a time
    ISA_COUNT,
} cpu_isa;

const char *isa_name(cpu_isa isa);

// The best that this processor has.
cpu_isa isa_best(void);

// Starts as the best. It may be lowered while no arithmetic runs, and never changes a result.
extern __attribute__((visibility("hidden"))) cpu_isa isa_in_use;

END_C

#define PRAGMA(...) _Pragma(#__VA_ARGS__)

// From one of these to END_TARGET, functions are compiled for its instructions.
#define BEGIN_AVX2 BEGIN_FEATURES("avx2")
#define BEGIN_IFMA BEGIN_FEATURES("avx512dq,avx512ifma")
#ifdef __clang__
#define BEGIN_FEATURES(names)                                                                      \
    PRAGMA(clang attribute push(__attribute__((target(names))), apply_to = function))
#define END_TARGET PRAGMA(clang attribute pop)
#else
#define BEGIN_FEATURES(names) PRAGMA(GCC push_options) PRAGMA(GCC target(names))
#define END_TARGET PRAGMA(GCC pop_options)
#endif
