// Launches steps as kernels. Part of device.cuh.
#pragma once

#include <cuda_runtime.h>

constexpr size_t SHARED_BYTES_BY_DEFAULT = 48 << 10;

template <class Step>
__global__ void __launch_bounds__(Step::THREADS, Step::BLOCKS)
    flat_kernel(size_t threads, const __grid_constant__ Step step) {
    size_t thread = size_t{blockIdx.x} * Step::THREADS + threadIdx.x;
    if (thread < threads)
        step(thread);
}

template <class Step>
__global__ void __launch_bounds__(Step::THREADS, Step::BLOCKS)
    block_kernel(const __grid_constant__ Step step) {
    extern __shared__ uint4 shared[];
    for (int phase = 0; phase < step.phases(); phase++) {
        if (phase > 0)
            __syncthreads();
        step(phase, Place{blockIdx.x, threadIdx.x}, reinterpret_cast<uint32_t *>(shared));
    }
}

template <class Step>
void Device::run(size_t threads, const Step &step) {
    if (threads == 0 || !enter())
        return;
    auto blocks = static_cast<unsigned>(divide_up(threads, Step::THREADS));
    flat_kernel<<<blocks, Step::THREADS, 0, static_cast<cudaStream_t>(stream())>>>(threads, step);
    check(cudaGetLastError(), "launching a kernel");
}

template <class Step>
void Device::run_blocks(size_t blocks, size_t shared_bytes, const Step &step) {
    CHECK(shared_bytes <= SHARED_BYTES_MAX);
    if (blocks == 0 || !enter())
        return;
    // The limit is the kernel's, and other threads launch it too, so it only ever has one value.
    if (shared_bytes > SHARED_BYTES_BY_DEFAULT &&
        !check(cudaFuncSetAttribute(block_kernel<Step>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    static_cast<int>(SHARED_BYTES_MAX)),
               "reserving shared memory"))
        return;
    block_kernel<<<static_cast<unsigned>(blocks), Step::THREADS, shared_bytes,
                   static_cast<cudaStream_t>(stream())>>>(step);
    check(cudaGetLastError(), "launching a kernel");
}
