// Canaries for the container that was included before. Define CONTAINER as its name, and
// END_OF(list) as the address after its last term.
#include "canaries.h"

static int read_near_end(bool after_drop) {
    enum { TERMS = 11 }; // they spill, and leave room in their buffer
    static const scalar_field field = {.modulus = {{13}}, .one = {{1}}};
    builder work;
    backend state;
    lc list;
    builder_open(&work, &field, 1, LC_HINTED, &(builder_options){.memory = &system_allocator});
    backend_open(&work, &state);
    lc_init(&work, &list);
    coefficient one = coefficient_one(&work);
    for (variable which = 1; which <= TERMS; which++)
        lc_add_term(&work, &list, which, &one);
    const volatile char *end = (const volatile char *)END_OF(list);
    if (after_drop)
        lc_drop(&work, &list);
    return end[after_drop ? -1 : 0];
}

int JOIN(CONTAINER, overflow)(void) {
    return read_near_end(false);
}

int JOIN(CONTAINER, use_after_drop)(void) {
    return read_near_end(true);
}
