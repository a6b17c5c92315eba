#include "generate/preloaded.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/numbers.h"
#include "base/system/preload.h"
#include "engine/target.h"

// C++'s operators, under their Itanium ABI names. One that takes one argument ignores a second.
typedef void *new_operator(size_t size, size_t alignment);
typedef void delete_operator(void *block, size_t size_or_alignment);
new_operator new_plain __asm__("_Znwm"), new_array __asm__("_Znam"),
    new_aligned __asm__("_ZnwmSt11align_val_t"), new_aligned_array __asm__("_ZnamSt11align_val_t");
delete_operator delete_plain __asm__("_ZdlPv"), delete_array __asm__("_ZdaPv"),
    delete_sized __asm__("_ZdlPvm"), delete_sized_array __asm__("_ZdaPvm"),
    delete_aligned __asm__("_ZdlPvSt11align_val_t"),
    delete_aligned_array __asm__("_ZdaPvSt11align_val_t");

static const struct {
    const char *name;
    new_operator *new_block;
    delete_operator *delete_block;
} entries[ENTRIES] = {
    [CALL_MALLOC] = {"malloc"},
    [CALL_CALLOC] = {"calloc"},
    [CALL_MEMALIGN] = {"memalign"},
    [CALL_POSIX_MEMALIGN] = {"posix_memalign"},
    [CALL_ALIGNED_ALLOC] = {"aligned_alloc"},
    [CALL_VALLOC] = {"valloc"},
    [CALL_PVALLOC] = {"pvalloc"},
    [CALL_REALLOC] = {"realloc"},
    [CALL_REALLOCARRAY] = {"realloc"}, // which libc's calls
    [CALL_FREE] = {"free"},
    [ENTRY_NEW] = {"new", new_plain, delete_plain},
    [ENTRY_NEW_ARRAY] = {"new[]", new_array, delete_array},
    [ENTRY_NEW_SIZED] = {"new and a sized delete", new_plain, delete_sized},
    [ENTRY_NEW_SIZED_ARRAY] = {"new[] and a sized delete[]", new_array, delete_sized_array},
    [ENTRY_NEW_ALIGNED] = {"aligned new", new_aligned, delete_aligned},
    [ENTRY_NEW_ALIGNED_ARRAY] = {"aligned new[]", new_aligned_array, delete_aligned_array},
};

static bool provided[ENTRIES];
static int (*trim)(size_t pad);
static ledger book;

// How each slot's block was made, and what its `delete` takes.
static struct origin {
    unsigned entry;
    size_t argument;
} origins[PRELOADED_SLOTS];
static _Thread_local struct origin *in_hand;

static void *call_memalign(size_t alignment, size_t size) {
    return in_hand->entry >= ENTRY_NEW ? entries[in_hand->entry].new_block(size, alignment)
                                       : memalign(alignment, size);
}

static void *call_malloc(size_t size) {
    return in_hand->entry >= ENTRY_NEW ? call_memalign(0, size) : malloc(size);
}

static void call_free(void *block) {
    if (block && in_hand->entry >= ENTRY_NEW)
        entries[in_hand->entry].delete_block(block, in_hand->argument);
    else
        free(block);
}

static allocator table = {call_malloc,    call_free,     calloc, realloc, call_memalign, NULL,
                          posix_memalign, aligned_alloc, valloc, pvalloc, reallocarray};

void preloaded_find(char **arguments) {
    const char *library = given_library();
    reason why, cause;
    if (!library)
        require_to_start(FAIL(&why, STATUS_BAD_INPUT, "ASSAY_FUZZ_LIBRARY must name an allocator"),
                         &why);
    preload_by_restart(library, arguments);
    needs_fresh_process = true;
    if (preload_verify(library, &cause) != STATUS_OK)
        require_to_start(FAIL(&why, STATUS_BAD_INPUT, "%s: %s", library, cause.text), &why);
    char missing[ENTRIES * sizeof "posix_memalign, "], *end = missing;
    for (unsigned entry = 0; entry < ENTRIES; entry++) {
        provided[entry] = entry < ENTRY_NEW
                              ? preload_provides(library, entries[entry].name)
                              : preload_contains(library, (void *)entries[entry].new_block) &&
                                    preload_contains(library, (void *)entries[entry].delete_block);
        if (!provided[entry] && entry < CALL_REALLOCARRAY)
            end = stpcpy(stpcpy(end, end == missing ? "" : ", "), entries[entry].name);
    }
    if (end > missing)
        fprintf(stderr, "warning: these are left to libc, and not fuzzed: %s\n", missing);
    if (preload_provides(library, "malloc_usable_size"))
        table.usable_size = malloc_usable_size;
    if (preload_provides(library, "malloc_trim"))
        trim = malloc_trim;
}

void preloaded_begin(size_t dense_bytes, size_t samples) {
    reason why;
    expect(ledger_open(&book, &table, PRELOADED_SLOTS, &why), &why);
    book.dense_bytes = dense_bytes;
    book.samples = samples;
}

bool preloaded_holds(uint32_t slot) {
    return book.blocks[slot].start != NULL;
}

static alloc_call as_ledger_call(unsigned entry, uint32_t slot, size_t size,
                                 unsigned alignment_log) {
    enum { COUNTS = 4 };
    size_t alignment = (size_t)1 << alignment_log, count = 1 + alignment_log % COUNTS;
    // An impossible array is one whose size wraps round to a small one.
    bool wraps = size > SIZE_MAX / 8 && count > 1;
    if (entry == CALL_CALLOC || entry == CALL_REALLOCARRAY)
        return (alloc_call){(call_kind)entry, slot,
                            wraps ? SIZE_MAX / count + 1 + (uint8_t)~size : size / count, count};
    return (alloc_call){entry >= ENTRY_NEW_ALIGNED ? CALL_MEMALIGN
                        : entry >= ENTRY_NEW       ? CALL_MALLOC
                                                   : (call_kind)entry,
                        slot, size, max_size(alignment, sizeof(void *))};
}

void preloaded_call(unsigned entry, uint32_t slot, size_t size, unsigned alignment_log) {
    // A `new` that fails throws.
    if (!provided[entry] || (entry >= ENTRY_NEW && size > SIZE_MAX / 8))
        entry = CALL_MALLOC;
    alloc_call next = as_ledger_call(entry, slot, size, alignment_log);
    in_hand = &origins[slot];
    if (entry != CALL_FREE && preloaded_holds(slot) &&
        (!call_takes_block(next.kind) || in_hand->entry >= ENTRY_NEW))
        preloaded_call(CALL_FREE, slot, 0, 0);
    if (entry != CALL_FREE)
        *in_hand = (struct origin){entry, entry >= ENTRY_NEW_ALIGNED ? next.extra : size};
    if (tracing()) {
        char text[CALL_TEXT_SIZE];
        alloc_call_describe(text, book.calls + 1, next);
        bool by_operator =
            in_hand->entry >= ENTRY_NEW && (preloaded_holds(slot) || entry != CALL_FREE);
        trace("%s%s%s", text, by_operator ? ", by way of " : "",
              by_operator ? entries[in_hand->entry].name : "");
    }
    book.may_fail = entry == CALL_ALIGNED_ALLOC && size % next.extra != 0;
    reason why;
    expect(ledger_call(&book, next, &why), &why);
}

size_t preloaded_size(uint32_t slot) {
    return book.blocks[slot].size;
}

void preloaded_trim(void) {
    if (trim) {
        trace("malloc_trim(0)");
        trim(0);
    }
}

void preloaded_end(void) {
    for (uint32_t slot = 0; book.live > 0; slot++)
        if (preloaded_holds(slot))
            preloaded_call(CALL_FREE, slot, 0, 0);
    ledger_close(&book);
}
