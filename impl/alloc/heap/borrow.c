#include "alloc/heap/borrow.h"

#include "alloc/heap/mail.h"
#include "alloc/heap/slabs.h"

enum { COMMONS_TRIES = 100 };

// The caller's visit to the lender ends here.
static size_t borrow(slab_heap *lender, size_t size_class, void **end, size_t wanted) {
    size_t taken = lender == lender->pool->commons || slabs_have_block(lender, size_class)
                       ? slabs_take(lender, size_class, end, wanted)
                       : 0;
    heap_end_visit(lender);
    mail_collect_unattended(lender);
    return taken;
}

size_t borrow_from_commons(slab_pool *pool, size_t size_class, void **end, size_t wanted) {
    slab_heap *commons;
    for (unsigned tries = 0; tries < COMMONS_TRIES && (commons = pool->commons);
         tries++, sched_yield())
        if (heap_try_visit(commons))
            return borrow(commons, size_class, end, wanted);
    return 0;
}

size_t borrow_from_sleeper(slab_heap *heap, size_t size_class, void **end, size_t wanted) {
    slab_pool *pool = heap->pool;
    slab_heap *lender = pool->lenders[size_class];
    if (!lender || slabs_have_block(heap, size_class))
        return 0;
    size_t taken =
        lender != pool->commons && RELAXED(lender->is_unattended) && heap_try_visit(lender)
            ? borrow(lender, size_class, end, wanted)
            : 0;
    if (taken == 0)
        atomic_compare_exchange_strong(&pool->lenders[size_class], &lender, NULL);
    return taken;
}
