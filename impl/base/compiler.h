// The few spellings that differ between C, C++ and CUDA.
#pragma once

#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8
#error "assay needs a 64-bit little-endian target"
#endif

#define JOIN_EXPANDED(left, right) left##_##right
// left_right, after expanding both: how a template names its instance.
#define JOIN(left, right) JOIN_EXPANDED(left, right)

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define NOINLINE __attribute__((noinline))
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define EXPORTED __attribute__((visibility("default")))
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

// SHARED marks a function that the host and the device both compile; so does CALLED, for one that
// the device must not inline.
// UNROLLED precedes a loop over limbs, so that they can stay in registers.
#ifdef __CUDACC__
#define SHARED __host__ __device__ __forceinline__
#define CALLED __host__ __device__ __noinline__
#else
#define SHARED inline
#define CALLED inline
#endif

#if defined(__CUDA_ARCH__)
#define UNROLLED _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#elif defined(__cplusplus) || defined(__clang__)
#define UNROLLED
#define ROLLED
#else
#define UNROLLED _Pragma("GCC unroll 16")
#define ROLLED
#endif

#ifdef __cplusplus
#define BEGIN_C extern "C" {
#define END_C }
#else
#define BEGIN_C
#define END_C
#endif

#if defined(__SANITIZE_ADDRESS__)
#define HAVE_ASAN 1
#elif defined(__has_feature)
#define HAVE_ASAN __has_feature(address_sanitizer)
#else
#define HAVE_ASAN 0
#endif
