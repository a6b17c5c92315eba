#include "cuda/device.cuh"

#include <cstdio>
#include <cub/device/device_scan.cuh>

#include "cuda/errors.h"

constexpr size_t PHASES_MAX = 16; // between two calls of `finish`

struct Device::Queue {
    cudaStream_t stream = nullptr;
    cudaEvent_t events[PHASES_MAX + 1] = {};
    const char *phases[PHASES_MAX] = {};
    size_t phase_count = 0;
};

namespace {

struct Nothing {
    static constexpr int THREADS = 1, BLOCKS = 1;
    SHARED void operator()(size_t /*thread*/) const {}
};

} // namespace

#ifndef UNOPTIMISED_KERNELS
#define UNOPTIMISED_KERNELS 0
#endif

status Device::use(unsigned card, reason *why) {
    int count = 0;
    status outcome = explain(cudaGetDeviceCount(&count), "looking for a card", why);
    if (outcome == STATUS_OK)
        outcome = cuda_card_check(card, static_cast<unsigned>(count), why);
    return outcome == STATUS_OK
               ? explain(cudaSetDevice(static_cast<int>(card)), "choosing the card", why)
               : outcome;
}

status Device::start(unsigned card, char *name, size_t name_size, reason *why) {
    int driver = 0;
    if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
        return FAIL(why, STATUS_UNAVAILABLE, "no GPU: no NVIDIA driver is installed");
    // Without optimisation, the carries between asm statements come out wrong.
    if (UNOPTIMISED_KERNELS)
        return FAIL(
            why, STATUS_UNAVAILABLE,
            "the kernels were compiled with ASSAY_QUICK_BUILD, and cannot run; rebuild without");
    // If a kernel that does nothing cannot run, the machine is at fault, whatever the error.
    cudaDeviceProp model;
    if (use(card, why) != STATUS_OK ||
        explain(cudaGetDeviceProperties(&model, static_cast<int>(card)), "reading the card", why) !=
            STATUS_OK)
        return STATUS_UNAVAILABLE;
    Device trial;
    trial.run(1, Nothing{});
    if (trial.finish(nullptr, why) != STATUS_OK)
        return STATUS_UNAVAILABLE;
    snprintf(name, name_size, "%s (driver for CUDA %d.%d)", model.name, driver / 1000,
             driver % 1000 / 10);
    return STATUS_OK;
}

status Device::explain(int code, const char *action, reason *why) {
    auto error = static_cast<cudaError_t>(code);
    if (error == cudaSuccess)
        return STATUS_OK;
    // Or this thread's next launch would report it again, as its own.
    cudaGetLastError();
    return cuda_error_explain(cudaGetErrorName(error), cudaGetErrorString(error), action, why);
}

bool Device::check(int error, const char *action) {
    if (status_ == STATUS_OK)
        status_ = explain(error, action, &why_);
    return status_ == STATUS_OK;
}

bool Device::enter() {
    return status_ == STATUS_OK && check(cudaSetDevice(card_), "choosing the card");
}

Device::Device() : queue_(new Queue) {
    int count = 1;
    check(cudaGetDevice(&card_), "choosing the card");
    check(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, card_),
          "reading the card");
    multiprocessors_ = static_cast<size_t>(count);
    check(cudaStreamCreateWithFlags(&queue_->stream, cudaStreamNonBlocking), "starting");
    for (cudaEvent_t &event : queue_->events)
        check(cudaEventCreate(&event), "creating an event");
}

Device::~Device() {
    check(cudaSetDevice(card_), "choosing the card");
    release_ring();
    for (void *allocation : allocations_)
        check(cudaFree(allocation), "freeing memory");
    for (cudaEvent_t event : queue_->events)
        if (event)
            check(cudaEventDestroy(event), "destroying an event");
    if (queue_->stream)
        check(cudaStreamDestroy(queue_->stream), "destroying a stream");
    delete queue_;
}

void *Device::stream() const {
    return queue_->stream;
}

size_t Device::free_bytes() {
    size_t free = 0, total = 0;
    if (enter())
        check(cudaMemGetInfo(&free, &total), "asking for free memory");
    return free;
}

void *Device::allocate_bytes(size_t bytes) {
    if (!enter())
        return nullptr;
    void *start = nullptr;
    if (check(cudaMalloc(&start, bytes), "allocating"))
        allocations_.push_back(start);
    else if (status_ == STATUS_NO_MEMORY)
        refuse(bytes);
    return start;
}

void Device::fill(void *start, uint8_t byte, size_t bytes) {
    if (enter())
        check(cudaMemsetAsync(start, byte, bytes, queue_->stream), "clearing memory");
}

void Device::copy(void *to, const void *from, size_t bytes) {
    if (bytes > 0 && enter())
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, queue_->stream), "copying");
}

void Device::exclusive_sum(uint32_t *values, size_t count, void *scratch, size_t scratch_bytes) {
    if (enter())
        check(cub::DeviceScan::ExclusiveSum(scratch, scratch_bytes, values, values,
                                            static_cast<int>(count), queue_->stream),
              "summing counts");
}

void Device::begin_phase(const char *name) {
    if (!enter())
        return;
    CHECK(queue_->phase_count < PHASES_MAX);
    check(cudaEventRecord(queue_->events[queue_->phase_count], queue_->stream), "marking a phase");
    queue_->phases[queue_->phase_count++] = name;
}

status Device::finish(readings *phases, reason *why) {
    size_t count = queue_->phase_count;
    queue_->phase_count = 0;
    if (enter() && check(cudaEventRecord(queue_->events[count], queue_->stream), "marking a phase"))
        check(cudaStreamSynchronize(queue_->stream), "running kernels");
    for (size_t i = 0; phases && i < count && status_ == STATUS_OK; i++) {
        float ms = 0;
        if (check(cudaEventElapsedTime(&ms, queue_->events[i], queue_->events[i + 1]), "timing"))
            readings_add(phases, queue_->phases[i], double{ms} * 1e6);
    }
    if (status_ != STATUS_OK)
        *why = why_;
    return status_;
}
