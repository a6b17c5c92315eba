// Runs the canary that is named. scripts/sanitize knows which sanitizer must report which.
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "alloc/slab.h"
#include "base/memory.h"
#include "canaries.h"

// NOLINTBEGIN(clang-analyzer-*): the faults are the point

static volatile size_t size = 20; // so that the compiler sees no fault
static slab_pool pool;

static slab_heap *new_heap(void) {
    pool_init(&pool, &kernel_pages, SLAB_DEFAULTS);
    return heap_acquire(&pool);
}

static int heap_overflow_by_one(void) {
    return ((volatile char *)calloc(size, 1))[size];
}

static int leak(void) {
    // Many, since a stale copy of one address may stay on the stack.
    for (int i = 0; i < 100; i++)
        *(volatile char *)malloc(size) = 0;
    return 0;
}

static int signed_overflow(void) {
    return INT_MAX - 1 + (int)size;
}

static int slab_overflow(void) {
    return ((volatile char *)slab_allocate(new_heap(), size))[size];
}

static int slab_use_after_free(void) {
    slab_heap *heap = new_heap();
    char *block = slab_allocate(heap, size);
    slab_free(heap, block);
    return *(volatile char *)block;
}

static int scratch_overflow(void) {
    memory_block block = {0};
    memory_take(&block, size, 1);
    memory_open(&block, "a canary", &(reason){""});
    return ((volatile char *)memory_take(&block, size, 1))[size];
}

static void *use_heap(void *heap) {
    slab_free(heap, slab_allocate(heap, size));
    return NULL;
}

// A heap serves one thread at a time.
static int race(void) {
    slab_heap *heap = new_heap();
    pthread_t other;
    use_heap(heap);
    pthread_create(&other, NULL, use_heap, heap);
    // TSan can miss two accesses that are made at the very same moment.
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    use_heap(heap);
    return pthread_join(other, NULL);
}

static int uninitialised(void) {
    return *(volatile char *)malloc(size) ? puts("set") : 0;
}

// NOLINTEND(clang-analyzer-*)

int main(int count, char **words) {
    static const struct {
        const char *name;
        int (*run)(void);
    } canaries[] = {
        {"heap-overflow", heap_overflow_by_one},
        {"leak", leak},
        {"signed-overflow", signed_overflow},
        {"slab-overflow", slab_overflow},
        {"slab-use-after-free", slab_use_after_free},
        {"pool-overflow", pool_overflow},
        {"pool-use-after-drop", pool_use_after_drop},
        {"arena-overflow", arena_overflow},
        {"arena-use-after-drop", arena_use_after_drop},
        {"scratch-overflow", scratch_overflow},
        {"race", race},
        {"uninitialised", uninitialised},
    };
    for (size_t i = 0; i < COUNT_OF(canaries) && count == 2; i++)
        if (strcmp(words[1], canaries[i].name) == 0)
            return printf("%s gave %d\n", words[1], canaries[i].run()) < 0;
    fprintf(stderr, "usage: %s CANARY\n", words[0]);
    return 2;
}
