// Every entry point, with the arguments at which its arithmetic could go wrong.
#include <malloc.h>
#include <string.h>

#include "cases/alloc/clauses/clauses.h"
#include "cases/alloc/model/book.h"
#include "cases/alloc/model/trial.h"

enum { SLOT, NEIGHBOUR, SLOTS };

static void try_call(alloc_call call) {
    alloc_call_spell(trial.activity, call);
    book_call(call, SLOT);
}

static void try_and_free(alloc_call call) {
    if (!(trial.record->births >> call.kind & 1))
        return;
    try_call(call);
    book_call((alloc_call){CALL_FREE}, SLOT);
}

static void try_nothing(void) {
    for (call_kind kind = 0; kind < CALL_FREE; kind++)
        try_and_free((alloc_call){kind, 0, 0, 64});
    for (size_t size = 0; size < 2; size++) {
        try_and_free((alloc_call){CALL_CALLOC, 0, size * SIZE_MAX, 0});
        try_and_free((alloc_call){CALL_CALLOC, 0, 0, size * SIZE_MAX});
        try_and_free((alloc_call){CALL_REALLOCARRAY, 0, size * SIZE_MAX, 0});
    }
    book.may_fail = true;
    for (size_t alignment = 1; alignment < sizeof(void *); alignment *= 2) {
        try_and_free((alloc_call){CALL_MEMALIGN, 0, 100, alignment});
        try_and_free((alloc_call){CALL_ALIGNED_ALLOC, 0, 100, alignment});
    }
    book.may_fail = false;
    trial_doing("malloc_usable_size(NULL)");
    if (trial.table->usable_size && trial.table->usable_size(NULL) != 0)
        trial_fail("the result is not 0");
    for (const extension *entry = &extensions[NEW_FORMS]; entry < extensions + EXTENSIONS; entry++)
        if (entry->address)
            try_call((alloc_call){CALL_FREE, 0, 64, 64, entry});
}

// What the allocator left in a block is then still there when it is freed.
static void free_unwritten(size_t size) {
    void *blocks[40];
    trial_doing("malloc(%zu) and free, of blocks that are never written to", size);
    for (int round = 0; round < 3; round++) {
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            blocks[i] = trial.table->malloc(size);
        for (size_t i = 0; i < COUNT_OF(blocks); i++)
            trial.table->free(blocks[i]);
    }
    try_and_free((alloc_call){CALL_CALLOC, 0, size, 1});
}

// It wraps round when a header or an alignment is added, or is small in its low bits.
static void try_impossible(size_t size) {
    static const size_t live_sizes[] = {24, 5000, 1 << 20};
    try_and_free((alloc_call){CALL_MALLOC, 0, size});
    try_and_free((alloc_call){CALL_CALLOC, 0, size, 1});
    try_and_free((alloc_call){CALL_VALLOC, 0, size});
    for (size_t alignment = 8; alignment <= 2 << 20; alignment *= 8) {
        try_and_free((alloc_call){CALL_MEMALIGN, 0, size, alignment});
        try_and_free((alloc_call){CALL_ALIGNED_ALLOC, 0, size & -alignment, alignment});
        void *block = &block;
        trial_doing("posix_memalign(&p, %zu, %zu)", alignment, size);
        if (trial.record->births >> CALL_POSIX_MEMALIGN & 1 &&
            trial.table->posix_memalign(&block, alignment, size) == 0)
            trial_fail("it reported success, though no machine has that many bytes");
        if (block && block != &block)
            trial_fail("it failed, but left %p in p", block);
    }
    for (size_t i = 0; i < COUNT_OF(live_sizes); i++) {
        try_call((alloc_call){CALL_MALLOC, 0, live_sizes[i]});
        try_and_free((alloc_call){CALL_REALLOC, 0, size});
    }
}

// Each product is a little past 2^64, or past 2^63.
static void try_overflow(unsigned log) {
    size_t count = (size_t)1 << log;
    const size_t factors[][2] = {{count, (SIZE_MAX >> log) + 1},
                                 {count, (SIZE_MAX >> log) + 2},
                                 {count + 1, SIZE_MAX / (count + 1) + 1},
                                 {count - 1, SIZE_MAX / 2 / (count - 1) + 1}};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        try_and_free((alloc_call){CALL_CALLOC, 0, factors[i][0], factors[i][1]});
        try_call((alloc_call){CALL_MALLOC, 0, 100});
        try_and_free((alloc_call){CALL_REALLOCARRAY, 0, factors[i][1], factors[i][0]});
    }
}

// No C++ code is here to catch, so a throw ends the process.
static void ask_too_much_of_new(void *entry) {
    extension_call(entry, NULL, SIZE_MAX / 4, 64);
}

static void ask_libc_for_usable_sizes(void *unused) {
    (void)unused;
    allocator table = *trial.table;
    table.usable_size = malloc_usable_size;
    book.table = &table;
    for (size_t size = 1; size < 1 << 22; size *= 3) {
        book_call((alloc_call){CALL_REALLOC, 0, size}, NEIGHBOUR);
        try_and_free((alloc_call){CALL_MALLOC, 0, size});
    }
    book.table = trial.table;
}

void model_edges(void) {
    book_open(SLOTS, 256);
    try_nothing();
    for (size_t size = 8; size <= 1 << 20; size *= 4)
        free_unwritten(size);
    for (unsigned log = 0; log < 27; log++) {
        try_impossible(SIZE_MAX - ((size_t)1 << log) + 1);
        try_impossible(SIZE_MAX - ((size_t)1 << log));
    }
    for (unsigned log = 58; log < 64; log++)
        try_impossible(((size_t)1 << log) + 16);
    for (unsigned log = 1; log < 64; log++)
        try_overflow(log);
    // These may be refused, but not met with a block that is less aligned.
    for (unsigned log = 22; log < 64; log += log < 34 ? 2 : 29)
        try_and_free((alloc_call){CALL_POSIX_MEMALIGN, 0, 100, (size_t)1 << log});
    for (extension *entry = extensions; entry < extensions + NEW_FORMS; entry++) {
        alloc_call_spell(trial.activity, (alloc_call){CALL_MALLOC, 0, SIZE_MAX / 4, 64, entry});
        if (entry->address && !strchr(entry->arguments, 't') &&
            trial_survives(ask_too_much_of_new, entry))
            trial_fail("it returned, where it must throw std::bad_alloc");
    }
    *trial.activity = '\0';
    if (!trial.table->usable_size && !trial_survives(ask_libc_for_usable_sizes, NULL))
        trial_fail(
            "malloc_usable_size is left to libc, which cannot measure this library's blocks");
}
