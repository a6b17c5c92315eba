// Turns any bytes into bounded choices. When they run out, every choice is the lowest.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const uint8_t *bytes;
    size_t left;
} choices;

// A number below `bound`, from as few bytes as that needs.
static inline uint64_t choose(choices *input, uint64_t bound) {
    uint64_t value = 0;
    for (uint64_t range = bound - 1; range > 0 && input->left > 0; range >>= 8) {
        value = value << 8 | *input->bytes++;
        input->left--;
    }
    return value % bound;
}
