// The Device's dealings with pinned host memory.
#include <atomic>

#include "base/pages.h"
#include "base/threads.h"
#include "cuda/device.cuh"

namespace {

// One core copies at about a seventh of the bus's speed, and more lanes only queue in the driver.
constexpr size_t LANES_MAX = 8, SLOTS_A_LANE = 2;
// Larger slots mean fewer calls of the driver, but take longer to pin.
constexpr size_t SLOT_BYTES_MIN = size_t{1} << 20, SLOT_BYTES_MAX = size_t{4} << 20,
                 SLOTS_AN_UPLOAD = 512;
// Below this, pinning the ring costs more than it saves.
constexpr size_t RING_FROM_BYTES = size_t{64} << 20;

struct Ring {
    char *to;
    const char *from;
    size_t bytes;
    char *slots;
    size_t slot_bytes;
    std::atomic<size_t> next_offset{0};
    std::atomic<cudaError_t> error{cudaSuccess};

    bool check(cudaError_t outcome) {
        if (outcome != cudaSuccess)
            error = outcome;
        return error == cudaSuccess;
    }
};

// Fills one slot while the other is on its way. Each slot has a stream, to wait for it alone.
void run_lane(void *shared, size_t lane, size_t /*thread*/) {
    Ring &ring = *static_cast<Ring *>(shared);
    cudaStream_t streams[SLOTS_A_LANE] = {};
    for (cudaStream_t &stream : streams)
        ring.check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    for (size_t turn = 0, offset;
         (offset = ring.next_offset.fetch_add(ring.slot_bytes)) < ring.bytes; turn++) {
        cudaStream_t stream = streams[turn % SLOTS_A_LANE];
        char *slot = ring.slots + (lane * SLOTS_A_LANE + turn % SLOTS_A_LANE) * ring.slot_bytes;
        size_t bytes = min_size(ring.slot_bytes, ring.bytes - offset);
        if (!ring.check(cudaStreamSynchronize(stream)))
            break;
        memcpy(slot, ring.from + offset, bytes);
        ring.check(cudaMemcpyAsync(ring.to + offset, slot, bytes, cudaMemcpyHostToDevice, stream));
    }
    for (cudaStream_t stream : streams) {
        if (stream) {
            ring.check(cudaStreamSynchronize(stream));
            ring.check(cudaStreamDestroy(stream));
        }
    }
}

} // namespace

void Device::pin(const void *start, size_t bytes) {
    if (status_ == STATUS_OK)
        check(cudaHostRegister(const_cast<void *>(start), bytes, cudaHostRegisterDefault),
              "pinning host memory");
}

void Device::unpin(const void *start) {
    check(cudaHostUnregister(const_cast<void *>(start)), "releasing pinned memory");
}

void Device::upload(void *to, const void *from, size_t bytes, readings *phases) {
    uint64_t mark = clock_wall_ns();
    size_t slot_bytes =
        min_size(align_up(bytes / SLOTS_AN_UPLOAD + 1, SLOT_BYTES_MIN), SLOT_BYTES_MAX);
    size_t lanes = min_size(threads_available(), LANES_MAX),
           ring_bytes = lanes * SLOTS_A_LANE * slot_bytes;
    auto *slots =
        static_cast<char *>(bytes >= RING_FROM_BYTES ? pages_map_huge(ring_bytes) : nullptr);
    if (!slots) {
        copy(to, from, bytes);
        return;
    }
    pin(slots, ring_bytes);
    readings_lap(phases, "pin", &mark);
    // The lanes' streams do not wait for ours, whose work may still be reading `to`.
    if (status_ == STATUS_OK &&
        check(cudaStreamSynchronize(static_cast<cudaStream_t>(stream())), "running kernels")) {
        Ring ring{static_cast<char *>(to), static_cast<const char *>(from), bytes, slots,
                  slot_bytes};
        threads_run(lanes, run_lane, &ring, lanes);
        check(ring.error, "uploading");
    }
    readings_lap(phases, "copy", &mark);
    unpin(slots);
    pages_unmap(slots, ring_bytes);
    readings_lap(phases, "release", &mark);
}
