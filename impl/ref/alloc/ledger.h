// Makes calls on any allocator and judges each: alignment, no overlap with a live block, contents
// kept, calloc's zeros. It allows every legal difference, and never calls malloc itself.
#pragma once

#include <stdbool.h>

#include "alloc/allocator.h"
#include "base/status.h"
#include "ref/alloc/extensions.h"
#include "ref/alloc/ranges.h"

typedef enum {
    CALL_MALLOC,
    CALL_CALLOC,
    CALL_MEMALIGN,
    CALL_POSIX_MEMALIGN,
    CALL_ALIGNED_ALLOC,
    CALL_VALLOC,
    CALL_PVALLOC,
    CALL_REALLOC,
    CALL_REALLOCARRAY,
    CALL_FREE,
} call_kind;

static inline bool call_takes_block(call_kind kind) {
    return kind >= CALL_REALLOC;
}

// A slot holds one pointer. It must be empty for a call that only allocates.
typedef struct {
    call_kind kind;
    uint32_t slot;
    size_t size;
    size_t extra; // a count or an alignment, for the calls that take one
    // If set, it is called in place of malloc, memalign or free. A sized free takes `size`.
    const extension *via;
} alloc_call;

typedef struct {
    uint8_t *start;
    size_t size;    // that was asked for
    size_t written; // that carries the pattern: the usable size, where that is known
    uint64_t salt;
} ledger_block;

typedef struct {
    const allocator *table;
    uint32_t slots;
    ledger_block *blocks;
    range_set ranges;
    uint64_t calls;
    uint64_t digest; // of the calls so far, in any order, since threads may make them
    size_t live;
    size_t refused; // the bytes that the last call asked for, if it gave NULL; else 0
    char *activity; // if set, each call is described here before it is made
    bool may_fail;  // whether NULL is a fair answer to a modest request
    // A large block is checked in full at its two ends, and sampled between them. The caller may
    // change these before the first call.
    size_t dense_bytes, samples;
    bool scans_zeros; // whether calloc's block is also read wherever its pages are resident
} ledger;

status ledger_open(ledger *book, const allocator *table, uint32_t slots, reason *why);
// A fault's reason names the call and its arguments. While a thread is stopped inside the
// allocator, another may make a call on a different slot.
status ledger_call(ledger *book, alloc_call call, reason *why);
// Checks and frees every live block.
status ledger_free_all(ledger *book, reason *why);
// Checks every live block.
status ledger_check_all(const ledger *book, reason *why);
// Empties a slot, and leaves its block allocated for good.
void ledger_abandon(ledger *book, uint32_t slot);
void ledger_close(ledger *book);

// Makes the call and judges nothing.
void *alloc_call_perform(const allocator *table, alloc_call call, void *old);
// What the block of a call for `size` bytes in all must be aligned to.
size_t alloc_call_alignment(alloc_call call, size_t size);

// What a call adds to the ledger's digest.
uint64_t alloc_call_digest(alloc_call call);
// Whether an allocator with memory to spare may still give NULL for it. `size` is the whole
// request.
bool alloc_call_is_refusable(alloc_call call, size_t size);

// Such as "call 7, p[3] = malloc(100)".
enum { CALL_TEXT_SIZE = 128 };
void alloc_call_describe(char text[CALL_TEXT_SIZE], uint64_t number, alloc_call call);
// Such as "realloc(p, 100)".
void alloc_call_spell(char text[CALL_TEXT_SIZE], alloc_call call);
