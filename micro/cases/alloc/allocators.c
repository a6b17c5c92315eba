#include "cases/alloc/allocators.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

#include "alloc/switches.h"

static const assay_option slab_switch_list[] = {
    {.name = "cache",
     .fallback = "512",
     .help = "the most blocks in each class's per-thread cache",
     .max = CACHE_MAX},
    {.name = "direct_refill",
     .fallback = "1",
     .help = "fill the cache without writing to the blocks",
     .max = 1},
    {.name = "direct_classes",
     .fallback = "17592186044415",
     .help = "a mask of the classes that direct_refill is for",
     .max = ALL_CLASSES},
    {.name = "drain",
     .fallback = "32",
     .help = "remote frees that gather before they are collected",
     .min = 1,
     .max = DRAIN_MAX},
    {.name = "huge_pages", .fallback = "1", .help = "ask for huge pages", .max = 1},
    {.name = "timer",
     .fallback = "1",
     .help = "keep idle memory for a moment, and have a thread give it back",
     .max = 1},
    {0},
};

const assay_variant allocator_variants[] = {
    {.name = "system", .help = "the C library's"},
    {.name = "slab",
     .help = "ours",
     .switches = slab_switch_list,
     .env_prefix = "SLAB",
     .preload = "libslab.so"},
    {.name = "mimalloc",
     .help = "the installed one",
     .preload = "libmimalloc.so.2|libmimalloc.so.3",
     .flags = ASSAY_ON_REQUEST},
    {.name = "jemalloc",
     .help = "the installed one",
     .preload = "libjemalloc.so.2",
     .flags = ASSAY_ON_REQUEST},
    {.name = "tcmalloc",
     .help = "the installed one",
     .preload = "libtcmalloc_minimal.so.4",
     .flags = ASSAY_ON_REQUEST},
    {0},
};

bool comes_with_malloc(const char *symbol) {
    Dl_info ours, theirs;
    return dladdr(dlsym(RTLD_DEFAULT, "malloc"), &ours) &&
           dladdr(dlsym(RTLD_DEFAULT, symbol), &theirs) && ours.dli_fbase == theirs.dli_fbase;
}

const allocator *running_allocator(void) {
    static allocator table = {malloc,         free,          calloc, realloc, memalign,    NULL,
                              posix_memalign, aligned_alloc, valloc, pvalloc, reallocarray};
    if (comes_with_malloc("malloc_usable_size"))
        table.usable_size = malloc_usable_size;
    return &table;
}

_Static_assert((int)CALL_TEXT_SIZE <= (int)ASSAY_ACTIVITY_SIZE, "a call must fit the activity");
