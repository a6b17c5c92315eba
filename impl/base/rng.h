// Seeded random numbers (SplitMix64). Not for secrets.
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t state;
} rng;

// A bijection whose every output bit depends on every input bit.
static inline uint64_t rng_mix(uint64_t value) {
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

// Streams of one seed are unrelated, so threads can share out an input and get the same bytes.
static inline rng rng_stream(uint64_t seed, uint64_t stream) {
    rng generator = {rng_mix(rng_mix(seed) + stream)};
    return generator;
}

static inline uint64_t rng_next(rng *generator) {
    return rng_mix(generator->state += 0x9e3779b97f4a7c15);
}

// Maps 32 random bits onto [0, bound) without a division.
static inline uint32_t rng_scale(uint32_t bits, uint32_t bound) {
    return (uint32_t)((uint64_t)bits * bound >> 32);
}

static inline uint32_t rng_below(rng *generator, uint32_t bound) {
    return rng_scale((uint32_t)rng_next(generator), bound);
}
