// A kernel of your own, for prover/ntt and for whole proofs: the forward and inverse transforms on
// either curve, a stage a launch.
#include <assay.h>

using wide = unsigned __int128;
enum { LIMBS = 4, THREADS = 256 };

struct Field {
    assay_scalar prime;
    uint64_t minus_inverse; // modulo 2^64

    __device__ assay_scalar sub(assay_scalar a, const assay_scalar &b) const {
        uint64_t borrow = 0;
        for (int i = 0; i < LIMBS; i++) {
            wide rest = wide(a.limbs[i]) - b.limbs[i] - borrow;
            a.limbs[i] = uint64_t(rest);
            borrow = uint64_t(rest >> 127);
        }
        wide sum = 0;
        for (int i = 0; i < LIMBS; i++, sum >>= 64)
            a.limbs[i] = uint64_t(sum += wide(a.limbs[i]) + (prime.limbs[i] & (0 - borrow)));
        return a;
    }

    __device__ assay_scalar add(const assay_scalar &a, const assay_scalar &b) const {
        return sub(a, sub(prime, b));
    }

    __device__ static void add_row(uint64_t *total, const assay_scalar &a, uint64_t factor) {
        wide sum = 0;
        for (int i = 0; i < LIMBS; i++, sum >>= 64)
            total[i] = uint64_t(sum += wide(a.limbs[i]) * factor + total[i]);
        total[LIMBS] += uint64_t(sum);
    }

    __device__ assay_scalar mul(const assay_scalar &a, const assay_scalar &b) const {
        uint64_t total[2 * LIMBS] = {};
#pragma unroll
        for (int i = 0; i < LIMBS; i++) {
            add_row(total + i, a, b.limbs[i]);
            add_row(total + i, prime, total[i] * minus_inverse);
        }
        return sub({{total[4], total[5], total[6], total[7]}}, prime);
    }
};

__global__ void fill_powers(Field field, assay_scalar *powers, size_t count, assay_scalar root,
                            assay_scalar power) {
    size_t i = size_t(blockIdx.x) * THREADS + threadIdx.x;
    for (size_t bits = i; bits; bits >>= 1, root = field.mul(root, root))
        if (bits & 1)
            power = field.mul(power, root);
    if (i < count)
        powers[i] = power;
}

// Forward, this is decimation in frequency, which leaves the values in bit-reversed order. The
// inverse undoes those stages from the last.
__global__ void butterflies(Field field, assay_scalar *values, const assay_scalar *powers,
                            size_t pairs, size_t half, bool inverse) {
    size_t i = size_t(blockIdx.x) * THREADS + threadIdx.x, offset = i & (half - 1);
    if (i >= pairs)
        return;
    assay_scalar *low = values + 2 * i - offset, a = low[0],
                 power = powers[offset * (pairs / half)];
    assay_scalar b = inverse ? field.mul(low[half], power) : low[half];
    low[0] = field.add(a, b);
    low[half] = inverse ? field.sub(a, b) : field.mul(field.sub(a, b), power);
}

__global__ void scale_all(Field field, assay_scalar *values, size_t count, assay_scalar scale) {
    size_t i = size_t(blockIdx.x) * THREADS + threadIdx.x;
    if (i < count)
        values[i] = field.mul(values[i], scale);
}

struct Plan {
    Field field;
    size_t count;
    bool inverse;
    assay_scalar scale;
    assay_scalar *values; // and then half as many powers of the root

    unsigned blocks() const { return unsigned(count / 2 / THREADS + 1); }
};

// What is wrong with the machine skips the variant, and the rest fails it.
static assay_status status_of(cudaError_t error) {
    switch (error) {
    case cudaSuccess:
        return ASSAY_OK;
    case cudaErrorMemoryAllocation:
        return ASSAY_NO_MEMORY;
    case cudaErrorNoDevice:
    case cudaErrorDevicesUnavailable:
    case cudaErrorInsufficientDriver:
    case cudaErrorSystemDriverMismatch:
    case cudaErrorUnsupportedPtxVersion:
    case cudaErrorNoKernelImageForDevice:
        return ASSAY_NO_DEVICE;
    default:
        return ASSAY_FAILED;
    }
}

static assay_status open_plan(void **opened, const assay_ntt_shape *shape) {
    if (shape->kind == ASSAY_COSET)
        return ASSAY_UNSUPPORTED;
    Plan plan = {{shape->modulus, 1},
                 size_t(1) << shape->log_n,
                 shape->kind == ASSAY_INVERSE,
                 shape->scale,
                 nullptr};
    for (int i = 0; i < 6; i++) // each step doubles the bits that are right
        plan.field.minus_inverse *= 2 + shape->modulus.limbs[0] * plan.field.minus_inverse;
    cudaError_t error = cudaMalloc(&plan.values, plan.count * 3 / 2 * sizeof *plan.values);
    if (error != cudaSuccess)
        return status_of(error);
    // Off the coset, the shift is 1.
    fill_powers<<<plan.blocks(), THREADS>>>(plan.field, plan.values + plan.count, plan.count / 2,
                                            shape->root, shape->shift);
    *opened = new Plan(plan);
    return status_of(cudaDeviceSynchronize());
}

static assay_status load(void *opaque, const assay_scalar *input) {
    const Plan &plan = *static_cast<Plan *>(opaque);
    cudaMemcpy(plan.values, input, plan.count * sizeof *input, cudaMemcpyDefault);
    // A copy may return early, and its end would then count towards `run`.
    return status_of(cudaDeviceSynchronize());
}

static assay_status run(void *opaque) {
    const Plan &plan = *static_cast<Plan *>(opaque);
    for (size_t step = 1; step < plan.count; step *= 2)
        butterflies<<<plan.blocks(), THREADS>>>(
            plan.field, plan.values, plan.values + plan.count, plan.count / 2,
            plan.inverse ? step : plan.count / 2 / step, plan.inverse);
    if (plan.inverse)
        scale_all<<<2 * plan.blocks(), THREADS>>>(plan.field, plan.values, plan.count, plan.scale);
    return status_of(cudaDeviceSynchronize());
}

static assay_status read_back(void *opaque, assay_scalar *output) {
    const Plan &plan = *static_cast<Plan *>(opaque);
    cudaMemcpy(output, plan.values, plan.count * sizeof *output, cudaMemcpyDefault);
    return status_of(cudaDeviceSynchronize());
}

static void close_plan(void *opaque) {
    cudaFree(static_cast<Plan *>(opaque)->values);
    delete static_cast<Plan *>(opaque);
}

static const assay_ntt table = {open_plan, load,       run,
                                read_back, close_plan, ASSAY_GPU | ASSAY_CARD_MEMORY};
ASSAY_EXPORT_NTT(table)
