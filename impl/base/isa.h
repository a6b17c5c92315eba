// The instructions that field arithmetic uses, chosen at run time.
#pragma once

#include "base/compiler.h"

BEGIN_C

// Each includes those before it.
typedef enum {
    ISA_PORTABLE,
    ISA_ADX,  // MULX, ADCX and ADOX
    ISA_IFMA, // AVX-512 IFMA, on eight elements at a time
    ISA_COUNT,
} cpu_isa;

const char *isa_name(cpu_isa isa);

// The best that this processor has.
cpu_isa isa_best(void);

// Starts as the best. It may be lowered while no arithmetic runs, and never changes a result.
extern __attribute__((visibility("hidden"))) cpu_isa isa_in_use;

END_C

// Between these, functions are compiled for ISA_IFMA.
#ifdef __clang__
#define BEGIN_IFMA                                                                                 \
    _Pragma("clang attribute push(__attribute__((target(\"avx512f,avx512dq,avx512ifma\"))), "      \
            "apply_to = function)")
#define END_IFMA _Pragma("clang attribute pop")
#else
#define BEGIN_IFMA                                                                                 \
    _Pragma("GCC push_options") _Pragma("GCC target(\"avx512f,avx512dq,avx512ifma\")")
#define END_IFMA _Pragma("GCC pop_options")
#endif
