// Defines FIELD_products, a products_function. Define before including, beside LANES:
//   FIELD    a type of lanes
//   ELEMENT  the field of one lane

#include "base/numbers.h"
#include "field/lanes.h"

#define FE(verb) JOIN(FIELD, verb)

// Two chains at a time, so that one need not wait for its own last product.
static void FE(products)(void *out, const void *a, const void *b, size_t b_step, size_t count,
                         size_t times) {
    enum { CHAINS = 2 };
    for (size_t first = 0; first < count; first += (size_t)CHAINS * LANES) {
        FIELD values[CHAINS], factors[CHAINS];
        char *to[CHAINS][LANES];
        for (size_t chain = 0; chain < CHAINS; chain++) {
            const char *from[LANES], *by[LANES];
            for (size_t lane = 0; lane < LANES; lane++) {
                size_t offset = min_size(first + chain * LANES + lane, count - 1) * sizeof(ELEMENT);
                to[chain][lane] = (char *)out + offset;
                from[lane] = (const char *)a + offset;
                by[lane] = (const char *)b + offset * b_step;
            }
            FE(load)(&values[chain], from, 0);
            FE(load)(&factors[chain], by, 0);
        }
        for (size_t turn = 0; turn < times; turn++)
            for (size_t chain = 0; chain < CHAINS; chain++)
                FE(mul)(&values[chain], &values[chain], &factors[chain]);
        for (size_t chain = 0; chain < CHAINS; chain++)
            FE(store)(to[chain], 0, &values[chain]);
    }
}

#undef FE
#undef ELEMENT
#undef FIELD
