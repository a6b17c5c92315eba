#include "ref/alloc/ledger.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

#include "base/check.h"
#include "base/numbers.h"
#include "base/pages.h"
#include "base/rng.h"

enum { SAMPLE_BYTES = 64, ALIGNMENT_PROMISED = 2 << 20 };
// A request up to the first must be met, and one above the second cannot be.
static const size_t MODEST = (size_t)1 << 30, POSSIBLE = (size_t)1 << 57;

static size_t bookkeeping_bytes(uint32_t slots) {
    return slots * (sizeof(ledger_block) + sizeof(range_node));
}

status ledger_open(ledger *book, const allocator *table, uint32_t slots, reason *why) {
    ledger_block *blocks = pages_map(bookkeeping_bytes(slots), 0);
    if (!blocks)
        return FAIL(why, STATUS_NO_MEMORY, "no memory to keep track of %" PRIu32 " blocks", slots);
    *book = (ledger){.table = table,
                     .slots = slots,
                     .blocks = blocks,
                     .ranges = {(range_node *)(blocks + slots), RANGE_NONE},
                     .dense_bytes = 1 << 20,
                     .samples = 16};
    return STATUS_OK;
}

void ledger_close(ledger *book) {
    pages_unmap(book->blocks, bookkeeping_bytes(book->slots));
}

// By hand, since the gate describes millions of calls in case one of them crashes.
static char *append(char *end, const char *before, uint64_t number) {
    char digits[20];
    size_t count = 0;
    do
        digits[sizeof digits - ++count] = (char)('0' + number % 10);
    while (number /= 10);
    return mempcpy(stpcpy(end, before), digits + sizeof digits - count, count);
}

static const struct {
    const char *name;
    enum { NO_EXTRA, COUNTED, ALIGNED } extra;
} kinds[] = {
    [CALL_MALLOC] = {"malloc(", NO_EXTRA},
    [CALL_CALLOC] = {"calloc(", COUNTED},
    [CALL_MEMALIGN] = {"memalign(", ALIGNED},
    [CALL_POSIX_MEMALIGN] = {"posix_memalign(&p, ", ALIGNED},
    [CALL_ALIGNED_ALLOC] = {"aligned_alloc(", ALIGNED},
    [CALL_VALLOC] = {"valloc(", NO_EXTRA},
    [CALL_PVALLOC] = {"pvalloc(", NO_EXTRA},
    [CALL_REALLOC] = {"realloc(", NO_EXTRA},
    [CALL_REALLOCARRAY] = {"reallocarray(", COUNTED},
    [CALL_FREE] = {"free(", NO_EXTRA},
};

static void spell_extension(char *end, const char *block, alloc_call call) {
    end = stpcpy(stpcpy(end, call.via->name), "(");
    for (const char *letter = call.via->arguments; *letter; letter++) {
        end = *letter == 's'   ? append(end, "", call.size)
              : *letter == 'a' ? stpcpy(append(end, "align_val_t(", call.extra), ")")
                               : stpcpy(end, *letter == 'p' ? block : "nothrow");
        end = stpcpy(end, letter[1] ? ", " : ")");
    }
}

static void spell(char *end, const char *block, alloc_call call) {
    if (call.via) {
        spell_extension(end, block, call);
        return;
    }
    end = stpcpy(end, kinds[call.kind].name);
    if (call_takes_block(call.kind))
        end = stpcpy(stpcpy(end, block), call.kind == CALL_FREE ? "" : ", ");
    if (kinds[call.kind].extra != NO_EXTRA)
        end = stpcpy(append(end, "", call.extra), ", ");
    stpcpy(call.kind == CALL_FREE ? end : append(end, "", call.size), ")");
}

void alloc_call_spell(char text[CALL_TEXT_SIZE], alloc_call call) {
    spell(text, "p", call);
}

void alloc_call_describe(char text[CALL_TEXT_SIZE], uint64_t number, alloc_call call) {
    char block[sizeof "p[4294967295]"], *end = stpcpy(append(text, "call ", number), ", ");
    stpcpy(append(block, "p[", call.slot), "]");
    spell(call.kind == CALL_FREE ? end : stpcpy(stpcpy(end, block), " = "), block, call);
}

// Word i of a block is salt * (2 i + 1), so no two places match, and a salt of 0 means zeros.
// Writes the pattern, or gives the first place in [from, to) that departs from it, else SIZE_MAX.
static size_t visit_span(uint8_t *start, uint64_t salt, size_t from, size_t to, bool write) {
    for (size_t at = from; at < to; at += 8) {
        uint64_t word = salt * (at / 4 + 1), found = word;
        if (LIKELY(at + 8 <= to))
            write ? memcpy(start + at, &word, 8) : memcpy(&found, start + at, 8);
        else
            write ? memcpy(start + at, &word, to - at) : memcpy(&found, start + at, to - at);
        if (found != word)
            return at + (size_t)__builtin_ctzll(found ^ word) / 8;
    }
    return SIZE_MAX;
}

// Visits the parts of a block that carry the pattern, as far as they lie below `limit`.
static size_t visit(const ledger *book, const ledger_block *block, size_t limit, bool write) {
    size_t size = block->written, dense = align_up(book->dense_bytes, 8);
    limit = min_size(limit, size);
    if (size <= 2 * dense + book->samples * SAMPLE_BYTES)
        return visit_span(block->start, block->salt, 0, limit, write);
    size_t wrong = visit_span(block->start, block->salt, 0, min_size(dense, limit), write);
    for (size_t i = 1; i < book->samples; i++) {
        size_t from = size / book->samples * i / 8 * 8;
        wrong = min_size(wrong, visit_span(block->start, block->salt, from,
                                           min_size(from + SAMPLE_BYTES, limit), write));
    }
    return min_size(wrong,
                    visit_span(block->start, block->salt, (size - dense) / 8 * 8, limit, write));
}

// What an earlier block left behind can only be in a resident page, so the others are not read.
static size_t first_stale_byte(uint8_t *start, size_t size) {
    enum { PIECE_PAGES = 1 << 12, READ_AT_ONCE = 16 << 10 };
    if (size <= READ_AT_ONCE)
        return visit_span(start, 0, 0, size, false);
    uint8_t resident[PIECE_PAGES];
    size_t page = page_size(), skew = (uintptr_t)start % page, wrong = SIZE_MAX;
    for (size_t at = 0; at < size + skew && wrong == SIZE_MAX; at += page) {
        const size_t place = at / page % PIECE_PAGES;
        if (place == 0 &&
            mincore(start - skew + at, min_size(size + skew - at, PIECE_PAGES * page), resident))
            memset(resident, 1, sizeof resident);
        if (resident[place] & 1)
            wrong = visit_span(start, 0, excess_over(at, skew), min_size(at + page - skew, size),
                               false);
    }
    return wrong;
}

size_t alloc_call_alignment(alloc_call call, size_t size) {
    if (kinds[call.kind].extra == ALIGNED)
        return call.extra;
    if (call.kind == CALL_VALLOC || call.kind == CALL_PVALLOC)
        return page_size();
    // C lets a block be aligned only as far as an object of its size can need.
    return size >= 16 ? 16 : (size_t)1 << (bit_length(size | 1) - 1);
}

static status claim_range(ledger *book, uint32_t slot, uint8_t *start, size_t bytes,
                          const char *verb, reason *why) {
    uint32_t other =
        ranges_add(&book->ranges, slot, (uintptr_t)start, (uintptr_t)start + max_size(bytes, 1));
    if (other != RANGE_NONE)
        return FAIL(why, STATUS_FAULT,
                    "%s %zu bytes at %p, which overlap the %zu live bytes of p[%" PRIu32 "] at %p",
                    verb, bytes, (void *)start, book->blocks[other].written, other,
                    (void *)book->blocks[other].start);
    return STATUS_OK;
}

static status admit(ledger *book, alloc_call call, uint8_t *start, size_t size, reason *why) {
    size_t alignment = alloc_call_alignment(call, size);
    if (call.kind == CALL_PVALLOC)
        size = align_up(size, page_size());
    if (size > 0 && ((uintptr_t)start & (alignment - 1)) != 0)
        return FAIL(why, STATUS_FAULT, "gave %p, which is not aligned to %zu", (void *)start,
                    alignment);
    size_t usable = book->table->usable_size && !call.via ? book->table->usable_size(start) : size;
    if (usable < size || usable > POSSIBLE)
        return FAIL(why, STATUS_FAULT, "gave a block whose usable size is %zu", usable);
    if (claim_range(book, call.slot, start, usable, "gave", why) != STATUS_OK)
        return STATUS_FAULT;

    ledger_block *block = &book->blocks[call.slot], old = *block;
    if (call.kind == CALL_CALLOC)
        old = (ledger_block){.size = size, .written = size};
    old.start = start;
    size_t wrong = visit(book, &old, size, false);
    if (call.kind == CALL_CALLOC && book->scans_zeros)
        wrong = min_size(wrong, first_stale_byte(start, size));
    if (wrong != SIZE_MAX)
        return FAIL(why, STATUS_FAULT,
                    call.kind == CALL_CALLOC ? "byte %zu is not zero" : "did not keep byte %zu",
                    wrong);
    *block = (ledger_block){start, size, usable, rng_mix(book->calls) | 1};
    visit(book, block, usable, true);
    book->live++;
    return STATUS_OK;
}

static status check_contents(const ledger *book, const ledger_block *block, reason *why) {
    size_t wrong = visit(book, block, SIZE_MAX, false);
    if (wrong != SIZE_MAX)
        return FAIL(why, STATUS_FAULT, "byte %zu of the live block of %zu at %p was overwritten",
                    wrong, block->size, (void *)block->start);
    return STATUS_OK;
}

void *alloc_call_perform(const allocator *table, alloc_call call, void *old) {
    if (call.via) {
        void *made = extension_call(call.via, old, call.size, call.extra);
        return call.kind == CALL_FREE ? NULL : made;
    }
    switch (call.kind) {
    case CALL_MALLOC:
        return table->malloc(call.size);
    case CALL_CALLOC:
        return table->calloc(call.extra, call.size);
    case CALL_MEMALIGN:
        return table->memalign(call.extra, call.size);
    case CALL_POSIX_MEMALIGN:
        return table->posix_memalign(&old, call.extra, call.size) == 0 ? old : NULL;
    case CALL_ALIGNED_ALLOC:
        return table->aligned_alloc(call.extra, call.size);
    case CALL_VALLOC:
        return table->valloc(call.size);
    case CALL_PVALLOC:
        return table->pvalloc(call.size);
    case CALL_REALLOCARRAY:
        return table->reallocarray(old, call.extra, call.size);
    case CALL_REALLOC:
        return table->realloc(old, call.size);
    default:
        table->free(old);
        return NULL;
    }
}

bool alloc_call_is_refusable(alloc_call call, size_t size) {
    return size > MODEST || (kinds[call.kind].extra == ALIGNED && call.extra > ALIGNMENT_PROMISED);
}

// A block that is about to be freed may hold anything, even what looks like an allocator's records.
static void disguise(const ledger_block *block) {
    enum { WORDS = 4 };
    const uintptr_t own = (uintptr_t)block->start, looks[] = {0, UINTPTR_MAX, own, own + 16};
    const size_t look = block->salt / 2 % (2 * COUNT_OF(looks));
    for (size_t i = 0; look < COUNT_OF(looks) && i < min_size(block->size / sizeof own, WORDS); i++)
        memcpy(block->start + i * sizeof own, &looks[look], sizeof own);
}

static status judge(ledger *book, alloc_call call, reason *why) {
    ledger_block *block = &book->blocks[call.slot];
    CHECK(call.slot < book->slots && (!block->start || call_takes_block(call.kind)));
    size_t size = call.kind == CALL_FREE ? 0 : call.size;
    if (kinds[call.kind].extra == COUNTED && __builtin_mul_overflow(call.extra, call.size, &size))
        size = SIZE_MAX;
    if (check_contents(book, block, why) != STATUS_OK)
        return STATUS_FAULT;

    // Another thread may fairly be given the block before this call returns.
    if (block->start)
        ranges_remove(&book->ranges, call.slot);
    if (call.kind == CALL_FREE && block->start)
        disguise(block);
    uint8_t *start = alloc_call_perform(book->table, call, block->start);
    if (!start && size == 0 && call.via && call.kind != CALL_FREE && !book->may_fail &&
        !alloc_call_is_refusable(call, size))
        return FAIL(why, STATUS_FAULT, "gave NULL, which C++ does not allow even for no bytes");
    if (!start && size > 0) {
        if (block->start &&
            claim_range(book, call.slot, block->start, block->written, "kept", why) != STATUS_OK)
            return STATUS_FAULT;
        book->refused = size;
        if (!book->may_fail && !alloc_call_is_refusable(call, size))
            return FAIL(why, STATUS_FAULT, "gave NULL");
        status kept = check_contents(book, block, why);
        book->refused = kept == STATUS_OK ? size : 0;
        return kept;
    }
    if (size > POSSIBLE)
        return FAIL(why, STATUS_FAULT, "gave a block, though no machine has that many bytes");
    book->live -= block->start != NULL;
    if (start)
        return admit(book, call, start, size, why);
    *block = (ledger_block){0};
    return STATUS_OK;
}

uint64_t alloc_call_digest(alloc_call call) {
    uint64_t summary =
        rng_mix(rng_mix(call.size) + call.extra) + ((uint64_t)call.slot << 8 | (uint8_t)call.kind);
    return rng_mix(summary);
}

status ledger_call(ledger *book, alloc_call call, reason *why) {
    book->digest += alloc_call_digest(call);
    book->refused = 0;
    const uint64_t number = ++book->calls;
    if (book->activity)
        alloc_call_describe(book->activity, number, call);
    reason fault;
    if (judge(book, call, &fault) == STATUS_OK)
        return STATUS_OK;
    char text[CALL_TEXT_SIZE];
    alloc_call_describe(text, number, call);
    return FAIL(why, STATUS_FAULT, "%s: %s", text, fault.text);
}

status ledger_check_all(const ledger *book, reason *why) {
    status outcome = STATUS_OK;
    for (size_t slot = 0, seen = 0; seen < book->live && outcome == STATUS_OK; slot++) {
        seen += book->blocks[slot].start != NULL;
        outcome = check_contents(book, &book->blocks[slot], why);
    }
    return outcome;
}

void ledger_abandon(ledger *book, uint32_t slot) {
    ranges_remove(&book->ranges, slot);
    book->blocks[slot] = (ledger_block){0};
    book->live--;
}

status ledger_free_all(ledger *book, reason *why) {
    status outcome = STATUS_OK;
    for (uint32_t slot = 0; slot < book->slots && book->live > 0 && outcome == STATUS_OK; slot++)
        if (book->blocks[slot].start)
            outcome = ledger_call(book, (alloc_call){.kind = CALL_FREE, .slot = slot}, why);
    return outcome;
}
