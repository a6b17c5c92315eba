// slab's sizes. Memory comes in superslabs, which are cut into units; a slab is a run of units
// holding blocks of one class.
#pragma once

#include "base/numbers.h"

enum {
    UNIT_LOG = 16,
    UNIT_BYTES = 1 << UNIT_LOG,
    SUPERSLAB_UNITS = 64, // the first holds the header
    SUPERSLAB_BYTES = SUPERSLAB_UNITS * UNIT_BYTES,

    BLOCK_MIN = 16,
    TABLE_MAX = 4096,          // the largest size whose class is looked up
    SMALL_MAX = 64 << 10,      // the largest size that has a class
    RUN_MAX = 32 * UNIT_BYTES, // the largest block inside a superslab
    CLASS_COUNT = 45,          // class 0 stands for none
};

// Steps of 16 up to 128, then four to each doubling. Every power of two is a class.
static inline unsigned class_of_size(size_t size) {
    if (size <= 128)
        return size == 0 ? 1 : (unsigned)divide_up(size, 16);
    unsigned bits = bit_length(size - 1);
    return 4 * (bits - 7) + 1 + (unsigned)((size - 1) >> (bits - 3));
}

static inline size_t class_size(unsigned size_class) {
    return size_class <= 8 ? (size_t)16 * size_class
                           : (size_t)(5 + (size_class - 9) % 4) << (5 + (size_class - 9) / 4);
}

// The fewest units that hold two blocks and waste no more than a sixteenth.
static inline unsigned class_units(unsigned size_class) {
    size_t size = class_size(size_class), bytes = UNIT_BYTES;
    while (bytes < 2 * size || bytes % size > bytes / 16)
        bytes += UNIT_BYTES;
    return (unsigned)(bytes / UNIT_BYTES);
}
