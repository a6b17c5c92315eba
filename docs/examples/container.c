// A container of your own, for the `lc` cases: an unsorted list that is searched from its end, with
// its first terms inside the struct.
#include <assay.h>
#include <string.h>

enum { LOCAL_TERMS = 3 };

typedef struct {
    size_t count, capacity;
    assay_term *spilled; // NULL while the terms are in `local`
    assay_term local[LOCAL_TERMS];
} container;

static void container_init(assay_builder *work, container *sum) {
    (void)work;
    sum->count = 0;
    sum->capacity = LOCAL_TERMS;
    sum->spilled = NULL;
}

static void container_drop(assay_builder *work, container *sum) {
    assay_release(work, sum->spilled);
}

static bool grow(assay_builder *work, container *sum) {
    size_t capacity = 8 * sum->capacity;
    assay_term *larger = (assay_term *)assay_resize(work, sum->spilled, capacity * sizeof *larger);
    if (!larger)
        return false;
    if (!sum->spilled)
        memcpy(larger, sum->local, sizeof sum->local);
    sum->spilled = larger;
    sum->capacity = capacity;
    return true;
}

static void container_add(assay_builder *work, container *sum, uint32_t which,
                          const assay_scalar *amount) {
    assay_term *terms = sum->spilled ? sum->spilled : sum->local;
    for (size_t i = sum->count; i-- > 0;) {
        if (terms[i].which == which) {
            assay_add(work, &terms[i].amount, &terms[i].amount, amount);
            return;
        }
    }
    if (sum->count == sum->capacity && !grow(work, sum))
        return;
    (sum->spilled ? sum->spilled : sum->local)[sum->count++] = (assay_term){which, *amount};
}

static bool container_next(const container *sum, size_t *place, assay_term *next) {
    if (*place == sum->count)
        return false;
    *next = (sum->spilled ? sum->spilled : sum->local)[(*place)++];
    return true;
}

#include <assay_gadgets.h>
