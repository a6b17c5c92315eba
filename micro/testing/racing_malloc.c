// A multi-threaded malloc for LD_PRELOAD. Small blocks come from spans owned by per-thread heaps,
// medium ones are runs of arena chunks, and large ones are mappings. RACE=n plants one race.
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum race {
    SOUND,
    OWNER_NOT_RECHECKED,   // A free keeps the lock of a heap that has just lost the span.
    SLOT_LENGTH_STALE,     // A slot is emptied and refilled between the size test and the claim.
    BUSY_RAISED_LATE,      // A thread looks for a trimmer before it announces itself.
    ROLLBACK_TOO_WIDE,     // A failed claim of chunks also clears the winner's bits.
    BUSY_SLOT_TAKEN,       // A mapping slot that another thread holds is mistaken for a full one.
    MAIL_BIT_PLAIN_STORE,  // Setting the mail bit writes back a stale copy of the lock bit.
    CLEAN_MARKED_LATE,     // Purged chunks are marked clean after they become available.
    EXIT_REREADS_COUNT,    // Thread exit drops its reference, then reads the count separately.
    INBOX_LINK_STALE,      // A retried inbox push keeps the link from its first attempt.
    TRIM_GUARD_NOT_ATOMIC, // The one-trimmer guard is tested and set in two steps.
};

#define EXPORT __attribute__((visibility("default")))
enum { MIN_ALIGN = 16, PAGE = 4096, CHUNK = 65536, WORDS = 4096, CHUNKS = WORDS * 64 };
enum { SMALL_MAX = 16384, RUN_MAX = 8 * CHUNK, KEPT_MAPPING_MAX = 32 << 20 };
enum { CLASSES = 36, CACHED_CLASSES = 16, CACHE_DEPTH = 8, HEAPS = 64, SLOTS = 4 };
enum { LOCKED = 1, MAIL = 2 };
enum { EMPTY, BUSY, FULL };

struct block {
    struct block *next;
    size_t depth; // Length of the list, while in a cache.
};
struct span {
    struct heap *_Atomic owner; // Null for a run. Changes hands only under both heaps' locks.
    struct span *next, **link;  // Listed with its owner exactly while it has room.
    struct block *free;
    size_t size, carved, used;
};
// Heaps are never unmapped, so a stale pointer to one is still safe to lock or post to.
struct heap {
    _Alignas(64) atomic_uint flags;
    atomic_uint references; // Its thread and a visiting trimmer; the last one out retires it.
    atomic_bool taken, busy, frozen;
    struct block *_Atomic inbox;
    struct block **cache;
    struct span *open[CLASSES];
};
struct mapping {
    char *base;
    size_t length;
};
struct slot {
    atomic_int state;
    atomic_size_t length;
    char *base;
};

static enum race race;
static char *arena;
static struct span spans[CHUNKS];
static _Atomic uint64_t claimed[WORDS], dirty[WORDS];
static atomic_uint words_reached;
static struct heap heaps[HEAPS], shared; // The shared heap holds orphans and is locked last.
static struct slot slots[SLOTS];
static atomic_bool trimming;
static pthread_key_t exit_key;
static _Thread_local struct heap *my_heap __attribute__((tls_model("initial-exec")));

static size_t round_up(size_t size, size_t unit) {
    return (size + unit - 1) & ~(unit - 1);
}

static unsigned class_of(size_t size) {
    if (size <= 128)
        return (unsigned)(size - 1) / 16;
    unsigned shift = 61 - (unsigned)__builtin_clzl(size - 1);
    return 4 * (shift - 4) + (unsigned)((size - 1) >> shift);
}

static size_t class_size(unsigned bin) {
    return bin < 8 ? 16 * (bin + 1) : (size_t)(5 + bin % 4) << (bin / 4 + 3);
}

static void *map(size_t length, int flags) {
    void *base = mmap(0, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | flags, -1, 0);
    return base == MAP_FAILED ? NULL : base;
}

static struct span *span_of(const void *p) {
    uintptr_t index = ((uintptr_t)p - (uintptr_t)arena) / CHUNK;
    return p && index < CHUNKS ? &spans[index] : NULL;
}

static void lock(struct heap *heap) {
    while (atomic_fetch_or(&heap->flags, LOCKED) & LOCKED)
        sched_yield();
}

static void unlock(struct heap *heap) {
    heap->flags &= ~(unsigned)LOCKED;
}

static struct span *claim_run(size_t chunks, bool *zeroed) {
    for (unsigned word = 0; word < WORDS; word++) {
        if (words_reached == word)
            atomic_compare_exchange_strong(&words_reached, &(unsigned){word}, word + 1);
        uint64_t seen = claimed[word], mask = ~0UL >> (64 - chunks);
        for (size_t bit = 0; bit + chunks <= 64; bit++, mask <<= 1) {
            if (seen & mask)
                continue;
            seen = atomic_fetch_or(&claimed[word], mask);
            if (!(seen & mask)) {
                *zeroed = !(dirty[word] & mask);
                return &spans[word * 64 + bit];
            }
            claimed[word] &= ~(race == ROLLBACK_TOO_WIDE ? mask : mask & ~seen);
        }
    }
    return NULL;
}

static void release_run(struct span *span, size_t chunks) {
    size_t index = (size_t)(span - spans), mask = ((1UL << chunks) - 1) << index % 64;
    dirty[index / 64] |= mask;
    claimed[index / 64] &= ~mask;
}

// Chunks are claimed while they are purged, so that nobody stores to them meanwhile.
static bool purge_word(unsigned word) {
    uint64_t wanted = dirty[word] & ~claimed[word];
    uint64_t held = wanted & ~atomic_fetch_or(&claimed[word], wanted), purged = 0;
    for (size_t bit = 0; bit < 64; bit++)
        if (held >> bit & 1 && !madvise(arena + (word * 64 + bit) * CHUNK, CHUNK, MADV_DONTNEED))
            purged |= 1UL << bit;
    if (race != CLEAN_MARKED_LATE)
        dirty[word] &= ~purged;
    claimed[word] &= ~held;
    if (race == CLEAN_MARKED_LATE)
        dirty[word] &= ~purged;
    return purged;
}

static void list_span(struct span *span) {
    span->link = &atomic_load(&span->owner)->open[class_of(span->size)];
    if ((span->next = *span->link))
        span->next->link = &span->next;
    *span->link = span;
}

static void unlist_span(struct span *span) {
    if ((*span->link = span->next))
        span->next->link = span->link;
}

static void move_span(struct span *span, struct heap *heir) {
    unlist_span(span);
    span->owner = heir;
    list_span(span);
}

static void return_block(struct block *block) {
    struct span *span = span_of(block);
    struct heap *heap = span->owner;
    for (lock(heap); race != OWNER_NOT_RECHECKED && heap != span->owner; lock(heap)) {
        unlock(heap);
        heap = span->owner;
    }
    block->next = span->free;
    span->free = block;
    if (span->used-- == CHUNK / span->size)
        list_span(span);
    if (!span->used) {
        unlist_span(span);
        release_run(span, 1);
    }
    unlock(heap);
}

static void return_blocks(struct block *block) {
    for (struct block *next; block; block = next) {
        next = block->next;
        return_block(block);
    }
}

static void post(struct heap *heap, struct block *block) {
    struct block *first = block->next = heap->inbox;
    while (!atomic_compare_exchange_strong(&heap->inbox, &first, block))
        if (race != INBOX_LINK_STALE)
            block->next = first;
    unsigned flags = heap->flags;
    if (race == MAIL_BIT_PLAIN_STORE && !(flags & MAIL))
        heap->flags = flags | MAIL;
    else if (!(flags & MAIL))
        heap->flags |= MAIL;
}

static void drain_inbox(struct heap *heap) {
    if (heap->flags & MAIL && atomic_fetch_and(&heap->flags, ~(unsigned)MAIL) & MAIL)
        return_blocks(atomic_exchange(&heap->inbox, NULL));
}

// The thread and a trimmer each raise a flag and then read the other's, so at most one enters.
static bool enter_cache(struct heap *heap) {
    if (race != BUSY_RAISED_LATE)
        heap->busy = true;
    bool entered = !heap->frozen;
    if (race == BUSY_RAISED_LATE || !entered)
        heap->busy = entered;
    return entered;
}

static void flush_cache(struct block **cache) {
    for (unsigned bin = 0; bin < CACHED_CLASSES; bin++) {
        return_blocks(cache[bin]);
        cache[bin] = NULL;
    }
}

// Full spans are on no list; they stay with the heap for its next thread.
static void retire_heap(struct heap *heap) {
    flush_cache(heap->cache);
    munmap(heap->cache, PAGE);
    drain_inbox(heap);
    lock(heap);
    lock(&shared);
    for (unsigned bin = 0; bin < CLASSES; bin++)
        while (heap->open[bin])
            move_span(heap->open[bin], &shared);
    unlock(&shared);
    unlock(heap);
    heap->taken = false;
}

static void on_thread_exit(void *value) {
    struct heap *heap = value;
    my_heap = &shared; // Later destructors may still allocate.
    unsigned left = --heap->references;
    if (!(race == EXIT_REREADS_COUNT ? heap->references : left))
        retire_heap(heap);
}

static void initialize(void) {
    const char *choice = getenv("RACE");
    race = choice ? (enum race)strtol(choice, NULL, 10) : SOUND;
    arena = (char *)round_up((uintptr_t)map((CHUNKS + 1UL) * CHUNK, MAP_NORESERVE), CHUNK);
    if (!arena || pthread_key_create(&exit_key, on_thread_exit))
        abort();
}

static void attach_heap(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, initialize);
    my_heap = &shared;
    struct heap *heap = heaps;
    while (heap < heaps + HEAPS && atomic_exchange(&heap->taken, true))
        heap++;
    if (heap == heaps + HEAPS || !(heap->cache = map(PAGE, 0)))
        return;
    heap->references = 1;
    my_heap = heap;
    pthread_setspecific(exit_key, heap);
}

static struct span *open_span(struct heap *heap, unsigned bin) {
    if (!heap->open[bin] && heap != &shared) {
        lock(&shared);
        if (shared.open[bin])
            move_span(shared.open[bin], heap);
        unlock(&shared);
    }
    struct span *fresh = heap->open[bin] ? NULL : claim_run(1, &(bool){false});
    if (fresh) {
        *fresh = (struct span){.owner = heap, .size = class_size(bin)};
        list_span(fresh);
    }
    return heap->open[bin];
}

static void *allocate_small(struct heap *heap, unsigned bin) {
    struct block *block = NULL;
    if (bin < CACHED_CLASSES && heap != &shared && enter_cache(heap)) {
        if ((block = heap->cache[bin]))
            heap->cache[bin] = block->next;
        heap->busy = false;
    }
    if (block)
        return block;
    drain_inbox(heap);
    lock(heap);
    struct span *span = open_span(heap, bin);
    if (span) {
        if ((block = span->free))
            span->free = block->next;
        else
            block = (void *)(arena + (size_t)(span - spans) * CHUNK + span->carved++ * span->size);
        if (++span->used == CHUNK / span->size)
            unlist_span(span);
    }
    unlock(heap);
    return block;
}

static void free_small(struct heap *owner, unsigned bin, struct block *block) {
    bool cacheable = bin < CACHED_CLASSES && owner->references, kept = false;
    if (cacheable && owner == my_heap && enter_cache(owner)) {
        struct block *first = owner->cache[bin];
        *block = (struct block){first, first ? first->depth + 1 : 1};
        if ((kept = block->depth <= CACHE_DEPTH))
            owner->cache[bin] = block;
        owner->busy = false;
    }
    if (cacheable && owner != my_heap)
        post(owner, block);
    else if (!kept)
        return_block(block);
}

static bool hold_slot(struct slot *slot, int state) {
    if (slot->state != state)
        return false;
    if (race != BUSY_SLOT_TAKEN || state != FULL)
        return atomic_compare_exchange_strong(&slot->state, &state, BUSY);
    if (atomic_exchange(&slot->state, BUSY) != EMPTY)
        return true;
    slot->state = EMPTY;
    return false;
}

static void *allocate_large(size_t size, size_t align, bool *zeroed) {
    struct mapping found = {NULL, round_up(size + align, CHUNK)};
    for (struct slot *slot = slots; slot < slots + SLOTS && !found.base; slot++) {
        size_t length = slot->length;
        if (length < found.length || length / 2 > found.length || !hold_slot(slot, FULL))
            continue;
        if (race == SLOT_LENGTH_STALE || length == slot->length)
            found = (struct mapping){slot->base, length};
        slot->state = found.base ? EMPTY : FULL;
    }
    *zeroed = !found.base;
    if (!found.base && !(found.base = map(found.length, 0)))
        return NULL;
    struct mapping *user = (void *)round_up((uintptr_t)found.base + sizeof found, align);
    user[-1] = found;
    return user;
}

static void free_large(struct mapping mapping) {
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++)
        if (mapping.length <= KEPT_MAPPING_MAX && hold_slot(slot, EMPTY)) {
            slot->base = mapping.base;
            slot->length = mapping.length;
            slot->state = FULL;
            return;
        }
    munmap(mapping.base, mapping.length);
}

static void *allocate(size_t size, size_t align, bool clear) {
    if (!my_heap)
        attach_heap();
    void *p = NULL;
    bool zeroed = false, possible = (size | align) < 1UL << 60;
    size = size ? size : 1;
    if (size <= SMALL_MAX && align <= SMALL_MAX) {
        unsigned bin = class_of(size);
        while (class_size(bin) & (align - 1))
            bin++;
        p = allocate_small(my_heap, bin);
    } else if (size <= RUN_MAX && align <= CHUNK) {
        struct span *run = claim_run((size - 1) / CHUNK + 1, &zeroed);
        if (run)
            *run = (struct span){.size = round_up(size, CHUNK)};
        p = run ? arena + (run - spans) * CHUNK : NULL;
    }
    if (!p && !(possible && (p = allocate_large(size, align, &zeroed))))
        errno = ENOMEM;
    return p && clear && !zeroed ? memset(p, 0, size) : p;
}

EXPORT void *malloc(size_t size) {
    return allocate(size, MIN_ALIGN, false);
}

EXPORT void free(void *p) {
    struct span *span = span_of(p);
    if (span && span->owner)
        free_small(span->owner, class_of(span->size), p);
    else if (span)
        release_run(span, span->size / CHUNK);
    else if (p)
        free_large(((struct mapping *)p)[-1]);
}

EXPORT void *calloc(size_t count, size_t size) {
    return allocate(size && count > SIZE_MAX / size ? SIZE_MAX : count * size, MIN_ALIGN, true);
}

EXPORT size_t malloc_usable_size(void *p) {
    struct mapping *user = p;
    if (span_of(p))
        return span_of(p)->size;
    return p ? (size_t)(user[-1].base + user[-1].length - (char *)p) : 0;
}

EXPORT void *realloc(void *p, size_t size) {
    size_t usable = malloc_usable_size(p);
    if (size && size <= usable && size >= usable / 4)
        return p;
    void *moved = size || !p ? allocate(size, MIN_ALIGN, false) : NULL;
    if (p && moved)
        memcpy(moved, p, size < usable ? size : usable);
    if (moved || !size)
        free(p);
    return moved;
}

EXPORT void *memalign(size_t align, size_t size) {
    int bits = align <= MIN_ALIGN ? 4 : 64 - __builtin_clzl(align - 1);
    return allocate(size, 1UL << (bits < 63 ? bits : 63), false);
}

EXPORT int posix_memalign(void **result, size_t align, size_t size) {
    if (align < sizeof(void *) || align & (align - 1))
        return EINVAL;
    void *p = memalign(align, size);
    if (p)
        *result = p;
    return p ? 0 : ENOMEM;
}

EXPORT void *valloc(size_t size) {
    return allocate(size, PAGE, false);
}

EXPORT void *pvalloc(size_t size) {
    return valloc(size); // A page-aligned block always holds whole pages.
}

EXPORT void *aligned_alloc(size_t align, size_t size) {
    return memalign(align, size);
}

EXPORT int malloc_trim(size_t pad __attribute__((unused))) {
    if (race == TRIM_GUARD_NOT_ATOMIC ? trimming : atomic_exchange(&trimming, true))
        return 0;
    if (race == TRIM_GUARD_NOT_ATOMIC)
        trimming = true;
    bool released = false;
    for (struct heap *heap = heaps; heap < heaps + HEAPS; heap++) {
        drain_inbox(heap);
        unsigned count = heap->references;
        if (!count || !atomic_compare_exchange_strong(&heap->references, &count, count + 1))
            continue;
        heap->frozen = true;
        if (!heap->busy)
            flush_cache(heap->cache);
        heap->frozen = false;
        if (!--heap->references)
            retire_heap(heap);
    }
    for (unsigned word = 0; word < words_reached; word++)
        released |= purge_word(word);
    for (struct slot *slot = slots; slot < slots + SLOTS; slot++)
        if (hold_slot(slot, FULL)) {
            released |= !munmap(slot->base, slot->length);
            slot->state = EMPTY;
        }
    trimming = false;
    return released;
}

// Lock-free steps that a fork cuts short only leak in the child.
static void before_fork(void) {
    while (atomic_exchange(&trimming, true))
        sched_yield();
    for (struct heap *heap = heaps; heap < heaps + HEAPS; heap++)
        lock(heap);
    lock(&shared);
}

static void after_fork(void) {
    unlock(&shared);
    for (struct heap *heap = heaps; heap < heaps + HEAPS; heap++)
        unlock(heap);
    trimming = false;
}

__attribute__((constructor)) static void install_fork_handlers(void) {
    pthread_atfork(before_fork, after_fork, after_fork);
}
