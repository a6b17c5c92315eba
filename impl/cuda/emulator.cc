// The Device as host memory: four small cards that exist only in tests.
#include <cstdio>
#include <cstdlib>
#include <numeric>

#include "cuda/device.cuh"
#include "cuda/errors.h"

constexpr unsigned CARDS = 4;

status Device::use(unsigned card, reason *why) {
    return cuda_card_check(card, CARDS, why);
}

status Device::start(unsigned card, char *name, size_t name_size, reason *why) {
    snprintf(name, name_size, "emulator");
    return use(card, why);
}

// Work is done as it is queued, so the host's clock times the phases.
struct Device::Queue {
    readings phases;
    const char *current; // or null
    uint64_t mark;
};

Device::Device() : queue_(new Queue{}) {}

Device::~Device() {
    delete queue_;
    for (void *allocation : allocations_)
        free(allocation);
}

// Whatever has been allocated.
size_t Device::free_bytes() {
    return size_t{4} << 30;
}

void *Device::allocate_bytes(size_t bytes) {
    if (status_ != STATUS_OK)
        return nullptr;
    void *start = bytes <= free_bytes() ? malloc(bytes) : nullptr;
    if (!start) {
        refuse(bytes);
        return nullptr;
    }
    allocations_.push_back(start);
    return memset(start, 0xa5, bytes);
}

void Device::fill(void *start, uint8_t byte, size_t bytes) {
    if (status_ == STATUS_OK)
        memset(start, byte, bytes);
}

void Device::copy(void *to, const void *from, size_t bytes) {
    if (status_ == STATUS_OK && bytes > 0)
        memcpy(to, from, bytes);
}

void Device::upload(void *to, const void *from, size_t bytes) {
    copy(to, from, bytes);
}

void Device::reserve_ring(size_t /*upload_bytes*/) {}

void Device::release_ring() {}

status Device::pin(const void * /*start*/, size_t /*bytes*/, reason * /*why*/) {
    return STATUS_OK;
}

status Device::unpin(const void * /*start*/, reason * /*why*/) {
    return STATUS_OK;
}

void Device::exclusive_sum(uint32_t *values, size_t count, void * /*scratch*/,
                           size_t /*scratch_bytes*/) {
    if (status_ == STATUS_OK)
        std::exclusive_scan(values, values + count, values, uint32_t{0});
}

void Device::begin_phase(const char *name) {
    readings_lap(queue_->current ? &queue_->phases : nullptr, queue_->current, &queue_->mark);
    queue_->current = name;
}

status Device::finish(readings *phases, reason *why) {
    begin_phase(nullptr);
    if (phases && status_ == STATUS_OK)
        readings_merge(phases, &queue_->phases);
    queue_->phases.count = 0;
    *why = why_;
    return status_;
}
