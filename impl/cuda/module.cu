#include "cuda/module.h"

#include "cuda/device.cuh"
#include "stamp/cuda_sources.h"

extern const transfer_table cuda_transfer;
extern const ntt_table bls12_381_cuda_ntt, bn254_cuda_ntt;
extern const msm_table bls12_381_g1_cuda_msm, bls12_381_g2_cuda_msm;
extern const msm_table bn254_g1_cuda_msm, bn254_g2_cuda_msm;

const cuda_module *assay_cuda_module() {
    static const cuda_module module = {
        CUDA_SOURCES,
        CUDA_TOOLCHAIN " " BUILD_FLAGS,
        Device::start,
        {{&bls12_381_cuda_ntt, {&bls12_381_g1_cuda_msm, &bls12_381_g2_cuda_msm}},
         {&bn254_cuda_ntt, {&bn254_g1_cuda_msm, &bn254_g2_cuda_msm}}},
        &cuda_transfer,
    };
    return &module;
}
