#include "cuda/module.h"

#include "cuda/device.cuh"
#include "cuda/tables.cuh"
#include "stamp/cuda_sources.h"

extern const transfer_table cuda_transfer;
extern const ScalarTables bls12_381_fr_cuda, bn254_fr_cuda;
extern const GroupTables bls12_381_g1_cuda, bls12_381_g2_cuda, bn254_g1_cuda, bn254_g2_cuda;

static status free_bytes(size_t *bytes, reason *why) {
    Device device;
    *bytes = device.free_bytes();
    return device.finish(nullptr, why);
}

namespace {

struct Gather {
    [[maybe_unused]] static constexpr int THREADS = 256, BLOCKS = 4;
    struct alignas(16) Value {
        scalar value;
    };
    Value *to;
    const Value *from;
    const uint32_t *places;

    SHARED void operator()(size_t i) const { to[i] = from[places[i]]; }
};

struct SharedBlock {
    Device device;

    status open(char **start, size_t bytes, reason *why) {
        *start = device.allocate<char>(bytes);
        return device.finish(nullptr, why);
    }

    status copy(void *to, const void *from, size_t bytes, reason *why) {
        device.copy(to, from, bytes);
        return device.finish(nullptr, why);
    }

    status gather(scalar *to, const scalar *from, const uint32_t *places, size_t count,
                  reason *why) {
        device.run(count, Gather{reinterpret_cast<Gather::Value *>(to),
                                 reinterpret_cast<const Gather::Value *>(from), places});
        return device.finish(nullptr, why);
    }
};

} // namespace

static device_table device_of(const ScalarTables &fr, const GroupTables &g1,
                              const GroupTables &g2) {
    return {Device::use,
            free_bytes,
            open_plan<SharedBlock>,
            on_plan<&SharedBlock::copy>,
            on_plan<&SharedBlock::gather>,
            close_plan<SharedBlock>,
            {g1.multiples, g2.multiples},
            &fr.netlist};
}

static stage_tables stages_of(const ScalarTables &fr, const GroupTables &g1, const GroupTables &g2,
                              const device_table &device) {
    return {&fr.ntt,
            {&g1.msm, &g2.msm},
            &fr.quotient,
            &fr.witness,
            {&fr.products, &g1.products, &g2.products},
            {&g1.additions, &g2.additions},
            Device::pin,
            Device::unpin,
            &device};
}

const cuda_module *assay_cuda_module() {
    static const device_table bls12_381 =
        device_of(bls12_381_fr_cuda, bls12_381_g1_cuda, bls12_381_g2_cuda);
    static const device_table bn254 = device_of(bn254_fr_cuda, bn254_g1_cuda, bn254_g2_cuda);
    static const cuda_module module = {
        CUDA_SOURCES,
        CUDA_TOOLCHAIN " " BUILD_FLAGS,
        Device::start,
        {stages_of(bls12_381_fr_cuda, bls12_381_g1_cuda, bls12_381_g2_cuda, bls12_381),
         stages_of(bn254_fr_cuda, bn254_g1_cuda, bn254_g2_cuda, bn254)},
        &cuda_transfer,
    };
    return &module;
}
