// slab's sizes. Memory is handed out in units. A slab is a few units that hold blocks of one class,
// and a run is some units that hold one block.
#pragma once

#include "base/numbers.h"

enum {
    UNIT_LOG = 14,
    UNIT_BYTES = 1 << UNIT_LOG,

    BLOCK_MIN = 16,
    SMALL_MAX = 64 << 10, // the largest size that has a class
    CLASS_COUNT = 45,     // class 0 stands for none

    SLAB_BLOCKS_MAX = UNIT_BYTES / BLOCK_MIN,
    SLAB_UNITS = 4, // of a busy class, where its size allows
};

// Steps of 16 up to 128, then four to each doubling. Every power of two is a class.
static inline unsigned class_of_size(size_t size) {
    if (size <= 128)
        return size == 0 ? 1 : (unsigned)divide_up(size, 16);
    unsigned bits = bit_length(size - 1);
    return 4 * (bits - 7) + 1 + (unsigned)((size - 1) >> (bits - 3));
}

static inline size_t class_size(size_t size_class) {
    return size_class <= 8 ? 16 * size_class
                           : (5 + (size_class - 9) % 4) << (5 + (size_class - 9) / 4);
}

typedef struct {
    uint32_t size;
    uint32_t reciprocal;        // ceil(2^32 / size)
    uint8_t first_units, units; // of a heap's first slabs, and of its later ones
} class_shape;

// The fewest units, from `least` up, of which blocks of that size waste no more than a sixteenth.
static inline uint8_t units_that_fit(size_t size, size_t least) {
    while (least * UNIT_BYTES % size > least * UNIT_BYTES / 16)
        least++;
    return (uint8_t)least;
}

static inline class_shape shape_of_class(unsigned size_class) {
    size_t size = class_size(size_class);
    return (class_shape){(uint32_t)size, (uint32_t)divide_up((size_t)1 << 32, size),
                         units_that_fit(size, 1),
                         units_that_fit(size, min_size(SLAB_UNITS, size / BLOCK_MIN))};
}
