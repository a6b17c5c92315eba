#include "alloc/heap/records.h"

#include "alloc/heap/stash.h"
#include "base/poison.h"

slab *record_take(slab_heap *heap) {
    record_page *page = (record_page *)heap->record_pages;
    if (!page) {
        if (!(page = (record_page *)stash_take(heap, 1)))
            return NULL;
        unpoison(page, UNIT_BYTES);
        *page = (record_page){0};
        list_push(&heap->record_pages, &page->node);
    }
    slab *record = page->unused ? (slab *)page->unused : &page->records[page->carved++];
    if (page->unused)
        list_remove(&record->node);
    if (++page->in_use == PAGE_RECORDS)
        list_remove(&page->node);
    record->owner = heap;
    return record;
}

void record_give(slab_heap *heap, slab *record) {
    record_page *page = record_page_of(record);
    record->owner = NULL;
    list_push(&page->unused, &record->node);
    if (page->in_use-- == PAGE_RECORDS)
        list_push(&heap->record_pages, &page->node);
    if (page->in_use == 0) {
        list_remove(&page->node);
        poison(page, UNIT_BYTES);
        stash_give(heap, (char *)page, 1);
    }
}
