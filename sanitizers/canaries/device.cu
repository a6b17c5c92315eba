// A deliberate fault for each of compute-sanitizer's tools, which the argument names. With none, it
// exits with 0 if there is a GPU.
#include <cstdio>
#include <cstring>

enum { THREADS = 64 };

__global__ void write_past_end(int *values) {
    values[threadIdx.x + 1] = 1;
}

__global__ void read_without_barrier(int *values) {
    __shared__ volatile int staged[THREADS];
    staged[threadIdx.x] = threadIdx.x;
    values[threadIdx.x] = staged[THREADS - 1 - threadIdx.x];
}

__global__ void read_unwritten(int *values) {
    values[threadIdx.x] += 1;
}

// Lane 16 calls it, and is not in its mask.
__global__ void sync_with_wrong_mask(int *values) {
    if (threadIdx.x <= 16)
        __syncwarp(0xffff);
    values[threadIdx.x] = 1;
}

int main(int count, char **words) {
    const struct {
        const char *tool;
        void (*kernel)(int *);
    } canaries[] = {{"memcheck", write_past_end},
                    {"racecheck", read_without_barrier},
                    {"initcheck", read_unwritten},
                    {"synccheck", sync_with_wrong_mask}};
    int *values;
    if (cudaMalloc(&values, THREADS * sizeof *values) != cudaSuccess) {
        fputs("there is no GPU\n", stderr);
        return 2;
    }
    for (const auto &canary : canaries)
        if (count == 2 && strcmp(words[1], canary.tool) == 0)
            canary.kernel<<<1, THREADS>>>(values);
    cudaDeviceSynchronize();
    return 0;
}
