// Turns any bytes into bounded choices. When they run out, every choice is the lowest.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// The lists that may grow.
typedef enum { LIST_CONTAINERS, LIST_CURVES, LISTS } list_id;

typedef struct {
    const uint8_t *bytes;
    size_t left;
    uint8_t named[LISTS]; // one more than the entry that the input's header names, or 0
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

// An input may begin with "entry:" and a byte for each list, to name entries of them.
static inline choices choices_after_header(const uint8_t *bytes, size_t size) {
    static const char mark[] = {'e', 'n', 't', 'r', 'y', ':'};
    choices input = {bytes, size};
    if (size >= sizeof mark + LISTS && memcmp(bytes, mark, sizeof mark) == 0) {
        input = (choices){bytes + sizeof mark + LISTS, size - sizeof mark - LISTS};
        memcpy(input.named, bytes + sizeof mark, LISTS);
    }
    return input;
}

// One of a list's `count` entries. Without a header it is among those that the list had at first,
// so no stored input changes its meaning when more are added at the end.
static inline size_t choose_entry(choices *input, list_id list, size_t count) {
    static const size_t first_counts[LISTS] = {[LIST_CONTAINERS] = 11, [LIST_CURVES] = 2};
    const size_t chosen = choose(input, first_counts[list]), named = input->named[list];
    return named > 0 && named <= count ? named - 1 : chosen;
}
