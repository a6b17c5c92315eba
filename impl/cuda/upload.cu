// The Device's dealings with pinned host memory.
#include <sched.h>

#include <atomic>

#include "base/pages.h"
#include "base/threads.h"
#include "cuda/device.cuh"

namespace {

// A core copies at a seventh of the bus's speed on some hosts, and at a fifteenth on others.
constexpr size_t THREADS = 16;
// Threads fill a slot together, a piece each, and the last one sends it. Smaller slots do not keep
// the bus busy, and a larger ring falls out of the host's cache, which costs a third of its speed.
constexpr size_t SLOTS = 4, PIECE_BYTES = 256 << 10;
constexpr size_t SLOT_BYTES_MIN = 1 << 20, SLOT_BYTES_MAX = 8 << 20, TURNS_AN_UPLOAD = 16;
// Below the first a ring saves nothing, and below the second not enough to pin it for one upload.
constexpr size_t RING_FROM_BYTES = 2 << 20, RING_FOR_ONE_FROM_BYTES = 16 << 20;

// Turn t of an upload goes through slot t mod SLOTS.
struct Slot {
    cudaEvent_t sent = nullptr;
    std::atomic<size_t> next_turn{0}; // the one that may wait for `sent`
    std::atomic<size_t> open_turn{0}; // the one that may fill it, plus one
    std::atomic<size_t> filled{0};    // bytes
};

struct Upload {
    char *to;
    const char *from;
    size_t bytes, slot_bytes;
    char *ring;
    Slot *slots;
    int card;
    cudaStream_t stream;
    std::atomic<cudaError_t> error{cudaSuccess};

    void check(cudaError_t outcome) {
        if (outcome != cudaSuccess)
            error = outcome;
    }
};

void wait_for(const std::atomic<size_t> &counter, size_t value) {
    while (counter != value)
        sched_yield();
}

// Pieces are taken in order, so every wait is for a piece that some thread already has.
void stage_piece(void *shared, size_t first, size_t end) {
    Upload &job = *static_cast<Upload *>(shared);
    size_t turn = first / job.slot_bytes, turn_start = turn * job.slot_bytes;
    size_t turn_bytes = min_size(job.slot_bytes, job.bytes - turn_start);
    Slot &slot = job.slots[turn % SLOTS];
    char *staged = job.ring + turn % SLOTS * job.slot_bytes;
    job.check(cudaSetDevice(job.card));
    if (first == turn_start) {
        wait_for(slot.next_turn, turn);
        job.check(cudaEventSynchronize(slot.sent));
        slot.filled = 0;
        slot.open_turn = turn + 1;
    }
    wait_for(slot.open_turn, turn + 1);
    memcpy(staged + (first - turn_start), job.from + first, end - first);
    if ((slot.filled += end - first) < turn_bytes)
        return;
    job.check(cudaMemcpyAsync(job.to + turn_start, staged, turn_bytes, cudaMemcpyHostToDevice,
                              job.stream));
    job.check(cudaEventRecord(slot.sent, job.stream));
    slot.next_turn = turn + SLOTS;
}

// Pinning would clear the pages on one thread, which is most of its cost.
void touch_pages(void *start, size_t first, size_t end) {
    for (size_t byte = first; byte < end; byte += page_size())
        static_cast<volatile char *>(start)[byte] = 0;
}

// Starting a thread costs as much as a piece or two.
size_t threads_for(size_t bytes) {
    return min_size(min_size(threads_available(), THREADS), divide_up(bytes, 4 * PIECE_BYTES));
}

} // namespace

struct Device::Ring {
    char *start;
    size_t slot_bytes;
    bool pinned = false;
    Slot slots[SLOTS];
};

status Device::pin(const void *start, size_t bytes, reason *why) {
    return explain(cudaHostRegister(const_cast<void *>(start), bytes, cudaHostRegisterDefault),
                   "pinning host memory", why);
}

status Device::unpin(const void *start, reason *why) {
    return explain(cudaHostUnregister(const_cast<void *>(start)), "releasing pinned memory", why);
}

void Device::reserve_ring(size_t upload_bytes) {
    if (ring_ || upload_bytes < RING_FROM_BYTES || !enter())
        return;
    size_t slot_bytes =
        min_size(align_up(upload_bytes / TURNS_AN_UPLOAD, SLOT_BYTES_MIN), SLOT_BYTES_MAX);
    auto *start = static_cast<char *>(pages_map_huge(SLOTS * slot_bytes));
    if (!start)
        return;
    ring_ = new Ring{start, slot_bytes};
    threads_share(threads_for(SLOTS * slot_bytes), touch_pages, start, SLOTS * slot_bytes,
                  HUGE_PAGE_BYTES);
    status_ = pin(start, SLOTS * slot_bytes, &why_);
    ring_->pinned = status_ == STATUS_OK;
    for (Slot &slot : ring_->slots)
        check(cudaEventCreateWithFlags(&slot.sent, cudaEventDisableTiming), "creating an event");
}

void Device::release_ring() {
    if (!ring_)
        return;
    check(cudaSetDevice(card_), "choosing the card");
    for (Slot &slot : ring_->slots) {
        if (slot.sent) {
            check(cudaEventSynchronize(slot.sent), "uploading");
            check(cudaEventDestroy(slot.sent), "destroying an event");
        }
    }
    if (ring_->pinned)
        check(cudaHostUnregister(ring_->start), "releasing pinned memory");
    pages_unmap(ring_->start, SLOTS * ring_->slot_bytes);
    delete ring_;
    ring_ = nullptr;
}

void Device::upload(void *to, const void *from, size_t bytes) {
    cudaPointerAttributes source = {};
    bool staged = bytes >= RING_FROM_BYTES && enter() &&
                  check(cudaPointerGetAttributes(&source, from), "asking about host memory") &&
                  source.type == cudaMemoryTypeUnregistered;
    if (staged && bytes >= RING_FOR_ONE_FROM_BYTES)
        reserve_ring(bytes);
    if (!staged || !ring_ || status_ != STATUS_OK) {
        copy(to, from, bytes);
        return;
    }
    for (size_t i = 0; i < SLOTS; i++) {
        ring_->slots[i].next_turn = i;
        ring_->slots[i].open_turn = 0;
    }
    Upload job{static_cast<char *>(to),
               static_cast<const char *>(from),
               bytes,
               ring_->slot_bytes,
               ring_->start,
               ring_->slots,
               card_,
               static_cast<cudaStream_t>(stream())};
    threads_share(threads_for(bytes), stage_piece, &job, bytes, PIECE_BYTES);
    check(job.error, "uploading");
}
