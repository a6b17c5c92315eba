// The one door to the GPU. Kernels are written as steps: plain functions of a thread's index.
// Under nvcc a step is launched. Under a host compiler a loop runs it (emulator.cc), which is how
// the kernels are tested and sanitized where there is no GPU.
//
// A flat step has   operator()(size_t thread).
// A block step has  operator()(int phase, Place place, uint32_t *shared) and phases(), with a
//                   barrier between phases. Only shared memory carries over from one to the next.
// Both state their THREADS a block, and the BLOCKS that should fit a multiprocessor together.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/check.h"
#include "base/memory.h"
#include "base/numbers.h"
#include "base/poison.h"
#include "base/readings.h"
#include "base/status.h"

// For one block, on every supported card.
constexpr size_t SHARED_BYTES_MAX = 99 << 10;

struct Place {
    uint32_t block, thread;
};

// Returns the value before.
static SHARED uint32_t atomic_add(uint32_t *counter, uint32_t amount) {
#ifdef __CUDA_ARCH__
    return atomicAdd(counter, amount);
#else
    return (*counter += amount) - amount;
#endif
}

// To at least `value`. Most calls only read.
static SHARED void atomic_raise(uint32_t *highest, uint32_t value) {
    if (value <= *highest)
        return;
#ifdef __CUDA_ARCH__
    atomicMax(highest, value);
#else
    *highest = value;
#endif
}

// The last index in [0, count) whose value is at most `wanted`. Values ascend, and the first is
// such a one.
static SHARED uint32_t last_at_most(const uint32_t *values, uint32_t count, uint32_t wanted) {
    uint32_t low = 0;
    while (count > 1) {
        uint32_t half = count / 2;
        low += values[low + half] <= wanted ? half : 0;
        count -= half;
    }
    return low;
}

// Scratch space for memory_take, whose last arrays are given up.
inline memory_block reused(void *start, size_t bytes) {
    unpoison(start, bytes);
    return {static_cast<char *>(start), 0, bytes};
}

// One queue of work and the memory that it uses. After the first failure every call does nothing,
// so a caller checks once, with `finish`.
class Device {
  public:
    static status start(unsigned card, char *name, size_t name_size, reason *why);
    // A Device is on the card that the thread which made it last chose.
    static status use(unsigned card, reason *why);
    // Page-locks host memory, so that the device can read it directly.
    static status pin(const void *start, size_t bytes, reason *why);
    static status unpin(const void *start, reason *why);

    Device();
    ~Device();
    Device(const Device &) = delete;
    Device &operator=(const Device &) = delete;

    size_t free_bytes();
    size_t multiprocessors() const { return multiprocessors_; }

    // Lasts as long as the Device.
    template <class T>
    T *allocate(size_t count) {
        return static_cast<T *>(allocate_bytes(max_size(count, 1) * sizeof(T)));
    }
    void fill(void *start, uint8_t byte, size_t bytes);
    void zero(void *start, size_t bytes) { fill(start, 0, bytes); }
    // In either direction. Host memory must stay as it is until `finish`.
    void copy(void *to, const void *from, size_t bytes);

    // From host memory. The driver would copy pageable memory at a fraction of the bus's speed, so
    // threads stage it through a small pinned ring. The first large upload pins that, unless
    // `reserve_ring` has, and it stays until `release_ring` or the Device's end.
    void upload(void *to, const void *from, size_t bytes);
    void reserve_ring(size_t upload_bytes);
    void release_ring();

    // Allocates, and uploads into it.
    template <class T>
    T *hold(const T *from, size_t count) {
        T *to = allocate<T>(count);
        upload(to, from, count * sizeof(T));
        return to;
    }

    // Replaces each value by the sum of those before it.
    void exclusive_sum(uint32_t *values, size_t count, void *scratch, size_t scratch_bytes);

    template <class Step>
    void run(size_t threads, const Step &step);
    template <class Step>
    void run_blocks(size_t blocks, size_t shared_bytes, const Step &step);

    // What is queued from here on belongs to this phase.
    void begin_phase(const char *name);
    // Waits, and adds the phases' device times to `phases` unless that is null.
    status finish(readings *phases, reason *why);

  private:
    struct Queue;
    struct Ring;

    void *allocate_bytes(size_t bytes);
    static status explain(int error, const char *action, reason *why);
    bool check(int error, const char *action);
    // Moves this thread to the Device's card, unless something has failed.
    bool enter();
    void refuse(size_t bytes) {
        status_ = FAIL(&why_, STATUS_NO_MEMORY,
                       "another %zu MiB are needed on the GPU, and %zu MiB are free",
                       divide_up(bytes, 1 << 20), free_bytes() >> 20);
    }
    void *stream() const;

    Queue *queue_ = nullptr;
    Ring *ring_ = nullptr;
    std::vector<void *> allocations_;
    [[maybe_unused]] int card_ = 0;
    size_t multiprocessors_ = 1;
    status status_ = STATUS_OK;
    reason why_ = {};
};

#ifdef __CUDACC__
#include "cuda/launch.cuh"
#else
#include "cuda/emulator.cuh"
#endif
