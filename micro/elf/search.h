#pragma once

#include <glib.h>
#include <stdint.h>

// The last element whose address is not above that one, or NULL. Each has its own at `offset`, and
// they are sorted by it.
static inline void *last_from(GArray *sorted, size_t offset, uint64_t address) {
    const size_t size = g_array_get_element_size(sorted);
    size_t after = 0;
    for (size_t end = sorted->len; after < end;) {
        const size_t middle = (after + end) / 2;
        if (G_STRUCT_MEMBER(uint64_t, sorted->data + middle * size, offset) <= address)
            after = middle + 1;
        else
            end = middle;
    }
    return after > 0 ? sorted->data + (after - 1) * size : NULL;
}
