// The row of a product with MULX, ADCX and ADOX, whose two carry chains no compiler will write.
#pragma once

#include "field/montgomery.h"

#ifdef __x86_64__

// The low half of a product joins the carry flag's chain, and the high half the overflow flag's.
#define ADX_COLUMN(at, next)                                                                       \
    "mulx 8*" #at "(%[a]), %[low], %[high]\n\t"                                                    \
    "adcx %[low], %[t" #at "]\n\t"                                                                 \
    "adox %[high], %[t" #next "]\n\t"
#define ADX_FOUR_COLUMNS                                                                           \
    "xor %k[low], %k[low]\n\t" ADX_COLUMN(0, 1) ADX_COLUMN(1, 2) ADX_COLUMN(2, 3) ADX_COLUMN(3, 4)
#define ADX_FIVE_LIMBS                                                                             \
    [low] "=&r"(low), [high] "=&r"(high), [t0] "+r"(total[0]), [t1] "+r"(total[1]),                \
        [t2] "+r"(total[2]), [t3] "+r"(total[3]), [t4] "+r"(total[4])

// As limbs_add_row, for 4 or 6 limbs.
static ALWAYS_INLINE void adx_add_row(uint64_t *total, const uint64_t *a, uint64_t b, int count) {
    uint64_t low, high;
    if (count == 4)
        __asm__(ADX_FOUR_COLUMNS "adc $0, %[t4]"
                : ADX_FIVE_LIMBS
                : [a] "r"(a), "d"(b), "m"(*(const uint64_t(*)[4])a)
                : "cc");
    else
        __asm__(ADX_FOUR_COLUMNS ADX_COLUMN(4, 5) ADX_COLUMN(5, 6) "adc $0, %[t6]"
                : ADX_FIVE_LIMBS, [t5] "+r"(total[5]), [t6] "+r"(total[6])
                : [a] "r"(a), "d"(b), "m"(*(const uint64_t(*)[6])a)
                : "cc");
}

#undef ADX_FIVE_LIMBS
#undef ADX_FOUR_COLUMNS
#undef ADX_COLUMN

#else
#define adx_add_row limbs_add_row
#endif
