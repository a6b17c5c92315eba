#include "base/isa.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

cpu_isa isa_in_use;

const char *isa_name(cpu_isa isa) {
    static const char *const names[ISA_COUNT] = {"portable C", "MULX and ADX", "AVX2",
                                                 "AVX-512 IFMA"};
    return names[isa];
}

cpu_isa isa_best(void) {
#ifdef __x86_64__
    unsigned leaf[4];
    if (!__get_cpuid_count(7, 0, &leaf[0], &leaf[1], &leaf[2], &leaf[3]) || !(leaf[1] & bit_BMI2) ||
        !(leaf[1] & bit_ADX))
        return ISA_PORTABLE;
    // The builtin also asks whether the kernel saves the wide registers.
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2"))
        return ISA_ADX;
    return __builtin_cpu_supports("avx512ifma") && __builtin_cpu_supports("avx512dq") ? ISA_IFMA
                                                                                      : ISA_AVX2;
#else
    return ISA_PORTABLE;
#endif
}

__attribute__((constructor)) static void choose_best(void) {
    isa_in_use = isa_best();
}
