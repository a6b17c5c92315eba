// The C library's entry points over slab.
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "alloc/preload/foreign.h"
#include "alloc/preload/timer.h"
#include "alloc/tidy.h"
#include "alloc/usage.h"

static NOINLINE void *allocate_slowly(size_t size, size_t alignment, const void *caller) {
    slab_heap *heap = thread_enter();
    return thread_leave(heap, heap ? slab_allocate_aligned(heap, size, alignment) : NULL, caller);
}

static ALWAYS_INLINE void *allocate(size_t size, size_t alignment, const void *caller) {
    void *block;
    return alignment <= BLOCK_MIN && slab_try_allocate(&process_pool, thread_heap, &block, size)
               ? block
               : allocate_slowly(size, alignment, caller);
}

EXPORTED void *malloc(size_t size) {
    void *block;
    return slab_try_allocate(&process_pool, thread_heap, &block, size)
               ? block
               : allocate_slowly(size, BLOCK_MIN, CALLER);
}

static NOINLINE void free_slowly(void *block, const void *caller) {
    int saved = errno;
    if (slab_is_foreign(&process_pool, block)) {
        libc_free(block);
    } else {
        slab_free_slowly(&process_pool, thread_enter_to_free(), block);
        timer_start_if_wanted(caller);
    }
    errno = saved;
}

EXPORTED void free(void *block) {
    if (!slab_try_free(&process_pool, thread_heap, block) && block)
        free_slowly(block, CALLER);
}

// A product that overflows becomes a size that no allocation can have.
static size_t array_size(size_t count, size_t size) {
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

static NOINLINE void *allocate_zeroed_slowly(size_t size, const void *caller) {
    slab_heap *heap = thread_enter();
    return thread_leave(heap, heap ? slab_allocate_zeroed(heap, size) : NULL, caller);
}

EXPORTED void *calloc(size_t count, size_t size) {
    size_t bytes = array_size(count, size);
    void *block;
    return slab_try_allocate(&process_pool, thread_heap, &block, bytes)
               ? memset(block, 0, bytes)
               : allocate_zeroed_slowly(bytes, CALLER);
}

static NOINLINE void *resize_slowly(void *block, size_t size, const void *caller) {
    if (size == 0) {
        free_slowly(block, caller);
        return NULL;
    }
    if (slab_is_foreign(&process_pool, block))
        return libc_realloc(block, size);
    slab_heap *heap = thread_enter();
    return thread_leave(heap, heap ? slab_resize(heap, block, size) : NULL, caller);
}

static NOINLINE void *resize(void *block, size_t size, const void *caller) {
    void *resized;
    return slab_try_resize(&process_pool, thread_heap, &resized, block, size)
               ? resized
               : resize_slowly(block, size, caller);
}

// Some interpreters make all their allocations through this.
EXPORTED void *realloc(void *block, size_t size) {
    return block ? resize(block, size, CALLER) : allocate(size, BLOCK_MIN, CALLER);
}

EXPORTED void *reallocarray(void *block, size_t count, size_t size) {
    return realloc(block, array_size(count, size));
}

static bool is_power_of_two(size_t value) {
    return value != 0 && (value & (value - 1)) == 0;
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    if (is_power_of_two(alignment))
        return allocate(size, alignment, CALLER);
    errno = EINVAL;
    return NULL;
}

// As in glibc, an alignment is rounded up to a power of two.
EXPORTED void *memalign(size_t alignment, size_t size) {
    unsigned bits = bit_length(max_size(alignment, 1) - 1);
    return aligned_alloc(bits < 64 ? (size_t)1 << bits : 0, size);
}

EXPORTED int posix_memalign(void **out, size_t alignment, size_t size) {
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *block = allocate(size, alignment, CALLER);
    if (block)
        *out = block;
    return block ? 0 : ENOMEM;
}

EXPORTED void *valloc(size_t size) {
    return allocate(size, page_size(), CALLER);
}

// A block that is aligned to a page always has whole pages.
EXPORTED void *pvalloc(size_t size) {
    return valloc(size);
}

static NOINLINE size_t measure_slowly(void *block) {
    return slab_is_foreign(&process_pool, block) ? libc_usable_size(block)
                                                 : slab_usable_size(&process_pool, block);
}

EXPORTED size_t malloc_usable_size(void *block) {
    size_t size = slab_near_small_size(&process_pool, block);
    return LIKELY(size > 0) || !block ? size : measure_slowly(block);
}

EXPORTED int malloc_trim(size_t pad) {
    (void)pad;
    pool_ensure();
    return slab_trim(&process_pool, thread_heap_or_null());
}

// The fields of mallinfo2, which glibc 2.32 does not declare, and of mallinfo.
enum { INFO_ARENA, INFO_HBLKS = 3, INFO_HBLKHD, INFO_UORDBLKS = 7, INFO_FORDBLKS, INFO_KEEPCOST };
typedef struct {
    size_t fields[INFO_KEEPCOST + 1];
} wide_info;

EXPORTED wide_info measure_wide(void) __asm__("mallinfo2");

wide_info measure_wide(void) {
    pool_ensure();
    slab_usage usage = slab_measure(&process_pool);
    return (wide_info){{[INFO_ARENA] = usage.mapped,
                        [INFO_HBLKS] = usage.huge_blocks,
                        [INFO_HBLKHD] = usage.huge_bytes,
                        [INFO_UORDBLKS] = usage.in_use,
                        [INFO_FORDBLKS] = usage.mapped - usage.in_use,
                        [INFO_KEEPCOST] = usage.idle}};
}

// As in glibc, its numbers wrap.
EXPORTED struct mallinfo mallinfo(void) {
    wide_info wide = measure_wide();
    int fields[COUNT_OF(wide.fields)];
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        fields[i] = (int)wide.fields[i];
    struct mallinfo narrow;
    _Static_assert(sizeof narrow == sizeof fields, "it has the same fields");
    return *(struct mallinfo *)memcpy(&narrow, fields, sizeof narrow);
}
