#include "alloc/trace/writer.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "base/pages.h"
#include "base/rng.h"

// Slot 0 is never used, so that it can mean none.
typedef struct {
    void *block;
    last_touch touched;
    uint32_t next; // in its bucket while live, and then in its lane's queue
    uint8_t home;  // the lane that reuses it, so that threads' private blocks never wait
} slot_state;

typedef struct {
    chunk_header *chunk;
    uint64_t calls, waited_for[LANES_MAX];
    uint32_t first_spare, last_spare;
} lane_state;

static struct {
    char path[PATH_MAX];
    bool stopped;
    size_t chunks;
    slot_state *slots;
    uint32_t *buckets; // as many as there is room for slots
    uint32_t slot_count, capacity;
    lane_state lanes[LANES_MAX];
} state;

void writer_restart(bool torn) {
    for (size_t i = 0; i < LANES_MAX && !torn; i++)
        pages_unmap(state.lanes[i].chunk, CHUNK_SPACING);
    if (!torn)
        pages_unmap(state.slots, state.capacity * (sizeof(slot_state) + sizeof(uint32_t)));
    state = (__typeof__(state)){0};
}

// The program goes on. A file that is no whole number of chunks tells `assay record`.
static void give_up(void) {
    state.stopped = true;
    int file = open(state.path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (file >= 0) {
        (void)!ftruncate(file, 1);
        close(file);
    }
}

// The file is open only for a moment, since the program may close descriptors that it does not
// know.
static void start_chunk(unsigned lane) {
    int file = open(state.path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    off_t offset = (off_t)state.chunks++ * CHUNK_SPACING;
    chunk_header *chunk = MAP_FAILED;
    if (file >= 0 && posix_fallocate(file, offset, CHUNK_SPACING) == 0)
        chunk = mmap(NULL, CHUNK_SPACING, PROT_READ | PROT_WRITE, MAP_SHARED, file, offset);
    if (file >= 0)
        close(file);
    if (chunk == MAP_FAILED) {
        give_up();
        return;
    }
    pages_unmap(state.lanes[lane].chunk, CHUNK_SPACING);
    chunk->lane = lane;
    state.lanes[lane].chunk = chunk;
}

static uint8_t *put_number(uint8_t *end, uint64_t number) {
    for (; number >= 0x80; number >>= 7)
        *end++ = (uint8_t)(number | 0x80);
    *end++ = (uint8_t)number;
    return end;
}

static void put_record(unsigned lane, record next) {
    if (!state.stopped && (!state.lanes[lane].chunk ||
                           state.lanes[lane].chunk->bytes > CHUNK_BYTES_MAX - RECORD_BYTES_MAX))
        start_chunk(lane);
    if (state.stopped)
        return;
    chunk_header *chunk = state.lanes[lane].chunk;
    uint8_t *start = (uint8_t *)(chunk + 1),
            *end = put_number(start + chunk->bytes, next.slot << 3 | next.kind);
    if (next.kind != RECORD_FREE)
        end = put_number(end, next.amount);
    if (next.kind == RECORD_MEMALIGN)
        end = put_number(end, next.alignment);
    atomic_signal_fence(memory_order_release); // the length covers only whole records
    chunk->bytes = (uint32_t)(end - start);
}

static void put_call(unsigned lane, record call) {
    last_touch *touched = &state.slots[call.slot].touched;
    lane_state *own = &state.lanes[lane];
    if (touched->lane != lane && touched->calls > own->waited_for[touched->lane]) {
        put_record(lane, (record){RECORD_WAIT, touched->lane, touched->calls, 0});
        own->waited_for[touched->lane] = touched->calls;
    }
    put_record(lane, call);
    *touched = (last_touch){++own->calls, (uint8_t)lane};
}

static uint32_t *bucket_of(const void *block) {
    return &state.buckets[rng_mix((uintptr_t)block) & (state.capacity - 1)];
}

static void remember(uint32_t slot, void *block) {
    state.slots[slot].block = block;
    state.slots[slot].next = *bucket_of(block);
    *bucket_of(block) = slot;
}

static uint32_t forget(const void *block) {
    if (!block || !state.capacity)
        return 0;
    uint32_t *link = bucket_of(block);
    while (*link && state.slots[*link].block != block)
        link = &state.slots[*link].next;
    uint32_t slot = *link;
    if (slot) {
        *link = state.slots[slot].next;
        state.slots[slot].block = NULL;
        state.slots[slot].next = 0;
    }
    return slot;
}

static bool grow_slots(void) {
    size_t capacity = max_size((size_t)2 * state.capacity, 1024),
           each = sizeof(slot_state) + sizeof(uint32_t);
    slot_state *old = state.slots,
               *slots = capacity <= SLOTS_MAX ? pages_map(capacity * each, 0) : NULL;
    if (!slots)
        return false;
    size_t old_bytes = state.capacity * each;
    state.slots = slots;
    state.buckets = (uint32_t *)(slots + capacity);
    state.capacity = (uint32_t)capacity;
    for (uint32_t slot = 1; slot <= state.slot_count; slot++) {
        slots[slot] = old[slot];
        if (slots[slot].block)
            remember(slot, slots[slot].block);
    }
    pages_unmap(old, old_bytes);
    return true;
}

// The one freed longest ago, which is the least likely to make a replay wait.
static uint32_t take_slot(unsigned lane) {
    lane_state *own = &state.lanes[lane];
    uint32_t slot = own->first_spare;
    if (slot) {
        own->first_spare = state.slots[slot].next;
        return slot;
    }
    if (state.slot_count + 1 >= state.capacity && !grow_slots()) {
        give_up();
        return 0;
    }
    state.slots[++state.slot_count].home = (uint8_t)lane;
    return state.slot_count;
}

static void give_slot(uint32_t slot) {
    lane_state *home = &state.lanes[state.slots[slot].home];
    *(home->first_spare ? &state.slots[home->last_spare].next : &home->first_spare) = slot;
    home->last_spare = slot;
}

// Names sort in the order that processes began to allocate.
static void choose_path(void) {
    const char *folder = getenv(RECORDING_FOLDER_VARIABLE);
    state.stopped = !folder;
    if (folder)
        snprintf(state.path, sizeof state.path, "%s/%020" PRIu64 "-%d", folder, clock_wall_ns(),
                 getpid());
}

void writer_note(unsigned lane, record_kind kind, void *block, void *old, size_t size,
                 size_t alignment) {
    if (!state.path[0] && !state.stopped)
        choose_path();
    if (state.stopped)
        return;
    uint32_t slot = forget(old);
    if (!block) {
        if (slot) {
            put_call(lane, (record){RECORD_FREE, slot, 0, 0});
            give_slot(slot);
        }
        return;
    }
    if (!slot) {
        kind = kind == RECORD_REALLOC ? RECORD_MALLOC : kind;
        slot = take_slot(lane);
    }
    if (slot) {
        remember(slot, block);
        put_call(lane, (record){kind, slot, size, alignment});
    }
}
