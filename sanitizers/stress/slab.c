// The gate's threaded clauses on slab's core, which a sanitizer can see into as it cannot into a
// preloaded libslab.so.
#include <stdio.h>

#include "alloc/audit.h"
#include "alloc/slab.h"
#include "alloc/tidy.h"
#include "ref/alloc/contract.h"

static slab_pool pool;
static pthread_key_t heap_key;

static void release(void *heap) {
    heap_release(heap);
}

static slab_heap *own_heap(void) {
    slab_heap *heap = pthread_getspecific(heap_key);
    if (!heap)
        CHECK((heap = heap_acquire(&pool)) && pthread_setspecific(heap_key, heap) == 0);
    return heap;
}

static void *allocate(size_t size) {
    return slab_allocate(own_heap(), size);
}

static void give_back(void *block) {
    slab_free(own_heap(), block);
}

static void ignore_progress(void *context) {
    (void)context;
}

// Far more often than the timer would, and taking even what is in use.
static void *keep_tidying(void *is_done) {
    for (unsigned round = 0; !*(atomic_bool *)is_done; round++) {
        round % 8 ? slab_tick(&pool) : slab_trim(&pool, NULL);
        usleep(500);
    }
    return NULL;
}

int main(void) {
    static contract_clause *const clauses[] = {contract_contention, contract_remote_free,
                                               contract_orphans, contract_steady_handoff};
    // A small cache and an eager drain keep the threads on the paths that they share.
    pool_init(&pool, &kernel_pages, (slab_switches){8, UINT64_MAX, 1, 1 << 20, false, true});
    CHECK(pthread_key_create(&heap_key, release) == 0);
    char activity[CALL_TEXT_SIZE];
    for (size_t i = 0; i < COUNT_OF(clauses); i++) {
        contract_run run = {&(allocator){allocate, give_back}, 1, activity,
                            .progress = ignore_progress};
        pthread_t timer;
        atomic_bool is_done = false;
        CHECK(pthread_create(&timer, NULL, keep_tidying, &is_done) == 0);
        status outcome = clauses[i](&run);
        is_done = true;
        pthread_join(timer, NULL);
        if (outcome != STATUS_OK) {
            fprintf(stderr, "fault: %s\n", run.why.text);
            return 1;
        }
        CHECK(slab_audit(&pool).in_use == 0);
        printf("passed: %s\n", activity);
    }
    return 0;
}
