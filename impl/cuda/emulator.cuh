// Runs steps in loops on the host. Part of device.cuh. Threads run from last to first, and shared
// memory starts as garbage, so a step that leans on either is likely to go wrong here too.
#pragma once

template <class Step>
void Device::run(size_t threads, const Step &step) {
    while (status_ == STATUS_OK && threads-- > 0)
        step(threads);
}

template <class Step>
void Device::run_blocks(size_t blocks, size_t shared_bytes, const Step &step) {
    CHECK(shared_bytes <= SHARED_BYTES_MAX);
    std::vector<uint32_t> shared;
    while (status_ == STATUS_OK && blocks-- > 0) {
        shared.assign(shared_bytes / sizeof(uint32_t), 0xa5a5a5a5);
        for (int phase = 0; phase < step.phases(); phase++)
            for (uint32_t thread = Step::THREADS; thread-- > 0;)
                step(phase, Place{static_cast<uint32_t>(blocks), thread}, shared.data());
    }
}
