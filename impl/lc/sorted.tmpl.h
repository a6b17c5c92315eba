// The container of bellpepper-core 0.4, as container.h describes one: two sorted lists that each
// remember their last insertion. Define before including:
//   LC_INLINE    terms that a list holds inside the struct, as SmallVec does; 0 for Vec
//   LC_BY_VALUE  see container.h
//   LC_POOLED    optional: recycle buffers, and add Booleans in place
//   LC_ENFORCE   optional: what takes a finished row, instead of terms_enforce
// These are baselines. Their layout, growth and copies follow the Rust code, and are not tuned.

#include <string.h>

#include "base/numbers.h"
#include "field/scalar_math.h"
#include "lc/container.h"
#include "lc/recycler.h"
#include "lc/terms.h"

#ifndef LC_POOLED
#define LC_POOLED 0
#endif
#ifndef LC_ENFORCE
#define LC_ENFORCE terms_enforce
#endif
#define LC_TEMPORARIES (!LC_POOLED)
#define LC_HINTED 0

typedef scalar coefficient;

typedef struct {
    size_t count, capacity; // the terms are on the heap when capacity > LC_INLINE
    union {
        term *heap;
#if LC_INLINE > 0
        term local[LC_INLINE];
#endif
    };
    size_t has_last, last_place, last_index;
} term_list;

typedef struct {
    term_list parts[PARTS];
} lc;

_Static_assert(sizeof(lc) == (LC_INLINE ? 80 + 80 * LC_INLINE : 96), "the reference's size");

typedef recycler backend;

static inline void backend_open(builder *work, backend *state) {
    *state = (recycler){.element_bytes = sizeof(term)};
    work->backend = state;
}

static inline void backend_close(builder *work) {
    recycler_close(work->backend, work);
}

static inline coefficient coefficient_one(const builder *work) {
    return work->field.one;
}

static inline coefficient coefficient_of(const builder *work, const scalar *value) {
    (void)work;
    return *value;
}

static inline void coefficient_double(const builder *work, coefficient *value) {
    scalar_add(&work->field, value, value, value);
}

static inline void coefficient_negate(const builder *work, coefficient *value) {
    scalar_neg(&work->field, value, value);
}

static inline bool is_spilled(const term_list *list) {
    return list->capacity > LC_INLINE;
}

static inline term *terms_of(const term_list *list) {
    // The union's address is that of the inline terms.
    return LC_INLINE == 0 || is_spilled(list) ? list->heap : (term *)&list->heap;
}

static inline void release_terms(builder *work, term_list *list) {
    if (is_spilled(list) && LC_POOLED)
        recycler_give(work->backend, list->heap, list->capacity);
    else if (is_spilled(list))
        work->memory->free(list->heap);
}

static inline size_t power_of_two_from(size_t count) {
    return (size_t)1 << bit_length(count - 1);
}

static bool set_capacity(builder *work, term_list *list, size_t capacity) {
    bool in_place = is_spilled(list) && !LC_POOLED;
    term *moved = LC_POOLED  ? recycler_take(work->backend, work, bit_length(capacity - 1))
                  : in_place ? builder_resize(work, list->heap, capacity * sizeof(term))
                             : builder_allocate(work, capacity * sizeof(term));
    if (!moved)
        return false;
    if (!in_place && list->count > 0)
        memcpy(moved, terms_of(list), list->count * sizeof(term));
    if (!in_place)
        release_terms(work, list);
    if (LC_POOLED)
        poison(moved + list->count, (capacity - list->count) * sizeof(term));
    list->heap = moved;
    list->capacity = capacity;
    return true;
}

// Vec starts at four terms and doubles. SmallVec goes to the next power of two.
static inline bool make_room(builder *work, term_list *list) {
    return list->count < list->capacity ||
           set_capacity(work, list,
                        LC_INLINE ? power_of_two_from(list->count + 1)
                                  : max_size(2 * list->count, 4));
}

// The first place whose index is not below `index`.
static inline size_t find_place(const term_list *list, uint64_t index) {
    if (list->has_last && index - list->last_index <= 1)
        return list->last_place + (index - list->last_index);
    const term *terms = terms_of(list);
    size_t low = 0, high = list->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (terms[middle].index < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void list_add(builder *work, term_list *list, uint64_t index, const coefficient *amount) {
    size_t place = find_place(list, index);
    term *terms = terms_of(list);
    if (place < list->count && terms[place].index == index) {
        scalar_add(&work->field, &terms[place].coefficient, &terms[place].coefficient, amount);
    } else {
        if (!make_room(work, list))
            return;
        terms = terms_of(list);
        if (LC_POOLED)
            unpoison(terms + list->count, sizeof(term));
        if (place < list->count)
            memmove(terms + place + 1, terms + place, (list->count - place) * sizeof(term));
        terms[place] = (term){index, *amount};
        list->count++;
    }
    list->has_last = true;
    list->last_place = place;
    list->last_index = index;
}

static inline void lc_init(builder *work, lc *sum) {
    (void)work;
    for (term_list *list = sum->parts; list < sum->parts + PARTS; list++) {
        list->count = list->has_last = 0;
        list->capacity = LC_INLINE;
        list->heap = NULL;
    }
}

static inline void lc_drop(builder *work, lc *sum) {
    for (term_list *list = sum->parts; list < sum->parts + PARTS; list++) {
        if (UNLIKELY(work->histogram))
            histogram_count(work->histogram, list->count, is_spilled(list));
        release_terms(work, list);
    }
}

// Vec's copy has no room to spare.
static inline void lc_clone(builder *work, lc *copy, const lc *sum) {
    lc_init(work, copy);
    for (lc_part part = PART_INPUTS; part < PARTS; part++) {
        const term_list *from = &sum->parts[part];
        term_list *to = &copy->parts[part];
        if (from->count == 0 ||
            (from->count > LC_INLINE &&
             !set_capacity(work, to,
                           LC_INLINE || LC_POOLED ? power_of_two_from(from->count) : from->count)))
            continue;
        if (LC_POOLED)
            unpoison(terms_of(to), from->count * sizeof(term));
        memcpy(terms_of(to), terms_of(from), from->count * sizeof(term));
        to->count = from->count;
        to->has_last = from->has_last;
        to->last_place = from->last_place;
        to->last_index = from->last_index;
    }
}

static inline void lc_add_term(builder *work, lc *sum, variable which, const coefficient *amount) {
    if (which < work->out.inputs)
        list_add(work, &sum->parts[PART_INPUTS], which, amount);
    else
        list_add(work, &sum->parts[PART_AUX], which - work->out.inputs, amount);
}

// Adding a list to itself finds every index, so nothing moves under the loop.
static inline void add_each(builder *work, lc *sum, const lc *other, lc_sign sign,
                            const coefficient *factor) {
    for (lc_part part = PART_INPUTS; part < PARTS; part++) {
        const term *terms = terms_of(&other->parts[part]);
        for (size_t i = 0, count = other->parts[part].count; i < count; i++) {
            coefficient amount = terms[i].coefficient;
            if (factor)
                scalar_mul(&work->field, &amount, &amount, factor);
            if (sign == MINUS)
                coefficient_negate(work, &amount);
            list_add(work, &sum->parts[part], terms[i].index, &amount);
        }
    }
}

#include "lc/eager.tmpl.h"

static inline lc_view view_of(const lc *sum) {
    const term_list *inputs = &sum->parts[PART_INPUTS], *aux = &sum->parts[PART_AUX];
    return (lc_view){{terms_of(inputs), terms_of(aux)}, {inputs->count, aux->count}};
}

static inline void enforce(builder *work, const lc *a, const lc *b, const lc *c) {
    LC_ENFORCE(work, (const lc_view[SIDES]){view_of(a), view_of(b), view_of(c)});
}
