#include "ref/alloc/sparse.h"

#include <string.h>
#include <sys/mman.h>

#include "base/pages.h"
#include "base/rng.h"
#include "base/testing.h"

enum { BYTES = 3 << 20 };

static void scribble(char *sparse, char *plain, rng *generator) {
    for (uint32_t left = rng_below(generator, 200); left > 0; left--) {
        const size_t at = rng_below(generator, 2 * BYTES);
        sparse[at] = plain[at] = (char)(1 + left);
    }
}

Test(sparse, gives_what_memset_and_memmove_give) {
    rng generator = rng_stream(1, 0);
    for (int round = 0; round < 20; round++) {
        char *sparse = pages_map((size_t)2 * BYTES, 0), *plain = pages_map((size_t)2 * BYTES, 0);
        pages_avoid_huge(sparse, (size_t)2 * BYTES);
        scribble(sparse, plain, &generator);
        const size_t bytes = rng_below(&generator, BYTES / 2), from = rng_below(&generator, BYTES),
                     to = rng_below(&generator, BYTES);
        sparse_copy(sparse + to, sparse + from, bytes);
        memmove(plain + to, plain + from, bytes);
        sparse_fill(sparse + from, round % 5 == 0, bytes);
        memset(plain + from, round % 5 == 0, bytes);
        cr_assert(memcmp(sparse, plain, (size_t)2 * BYTES) == 0, "round %d", round);
        pages_unmap(sparse, (size_t)2 * BYTES);
        pages_unmap(plain, (size_t)2 * BYTES);
    }
}

Test(sparse, leaves_untouched_pages_alone) {
    char *pages = pages_map(BYTES, 0);
    uint8_t is_resident;
    pages_avoid_huge(pages, BYTES);
    sparse_fill(pages, 0, BYTES);
    cr_assert(mincore(pages + BYTES / 2, 1, &is_resident) == 0 && !(is_resident & 1));
}
