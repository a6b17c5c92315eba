// The source of <assay_gadgets.h>: a user's container, as assay.h describes one, in the form that
// lc/container.h asks for. scripts/amalgamate makes it one file, with our names prefixed.
#include <assay.h>
#include <string.h>

#include "lc/container.h"
#include "lc/terms.h"
#include "library/gadgets_link.h"

#ifndef ASSAY_BY_VALUE
#define ASSAY_BY_VALUE 0
#endif
#ifndef ASSAY_NO_TEMPORARIES
#define ASSAY_NO_TEMPORARIES 0
#endif
#ifndef ASSAY_OWN_MERGE
#define ASSAY_OWN_MERGE 0
#endif
#define LC_BY_VALUE ASSAY_BY_VALUE
#define LC_TEMPORARIES (!ASSAY_NO_TEMPORARIES)
#define LC_UNALIASED

typedef container lc;
typedef assay_scalar coefficient;
typedef char backend;

static gadgets_host host_calls;

ASSAY_LOCAL bool builder_grow_variables(builder *work) {
    return host_calls.grow_variables(work);
}

ASSAY_LOCAL bool builder_grow_rows(builder *work) {
    return host_calls.grow_rows(work);
}

ASSAY_LOCAL void scalar_mul(const scalar_field *field, scalar *out, const scalar *a,
                            const scalar *b) {
    host_calls.multiply(field, out, a, b);
}

// The two scalar types are alike, but one may not be read as the other.
static inline scalar scalar_from_public(const assay_scalar *value) {
    scalar same;
    memcpy(&same, value, sizeof same);
    return same;
}

static inline coefficient coefficient_of(const builder *work, const scalar *value) {
    (void)work;
    coefficient same;
    memcpy(&same, value, sizeof same);
    return same;
}

void *assay_resize(assay_builder *work, void *block, size_t bytes) {
    return host_calls.resize((builder *)work, block, bytes);
}

void assay_release(assay_builder *work, void *block) {
    if (block)
        ((builder *)work)->memory->free(block);
}

void assay_add(const assay_builder *work, assay_scalar *sum, const assay_scalar *a,
               const assay_scalar *b) {
    modular_add(sum->limbs, a->limbs, b->limbs, ((const builder *)work)->field.modulus.limbs,
                SCALAR_LIMBS);
}

void assay_multiply(const assay_builder *work, assay_scalar *product, const assay_scalar *a,
                    const assay_scalar *b) {
    scalar left = scalar_from_public(a), right = scalar_from_public(b);
    scalar_mul(&((const builder *)work)->field, &left, &left, &right);
    memcpy(product, &left, sizeof left);
}

static inline void backend_open(builder *work, backend *state) {
    (void)work, (void)state;
}

static inline void backend_close(builder *work) {
    (void)work;
}

static inline coefficient coefficient_one(const builder *work) {
    return coefficient_of(work, &work->field.one);
}

static inline void coefficient_double(const builder *work, coefficient *value) {
    assay_add((const assay_builder *)work, value, value, value);
}

static inline void coefficient_negate(const builder *work, coefficient *value) {
    scalar negative = scalar_from_public(value);
    scalar_neg(&work->field, &negative, &negative);
    *value = coefficient_of(work, &negative);
}

static inline void lc_init(builder *work, lc *sum) {
    container_init((assay_builder *)work, sum);
}

static inline void lc_drop(builder *work, lc *sum) {
    container_drop((assay_builder *)work, sum);
}

static inline void lc_add_term(builder *work, lc *sum, variable which, const coefficient *amount) {
    container_add((assay_builder *)work, sum, which, amount);
}

static inline void add_each(builder *work, lc *sum, const lc *other, lc_sign sign,
                            const coefficient *factor) {
#if ASSAY_OWN_MERGE
    coefficient minus_one = coefficient_one(work);
    coefficient_negate(work, &minus_one);
    container_merge((assay_builder *)work, sum, other, sign == MINUS ? &minus_one : factor);
#else
    assay_term next;
    for (size_t place = 0; container_next(other, &place, &next);) {
        if (factor)
            assay_multiply((assay_builder *)work, &next.amount, &next.amount, factor);
        if (sign == MINUS)
            coefficient_negate(work, &next.amount);
        lc_add_term(work, sum, next.which, &next.amount);
    }
#endif
}

static inline void lc_clone(builder *work, lc *copy, const lc *sum) {
    lc_init(work, copy);
    add_each(work, copy, sum, PLUS, NULL);
}

#include "lc/eager.tmpl.h"

static ALWAYS_INLINE void evaluate_side(builder *work, const lc *sum, row_side side) {
    scalar total = {{0}};
    assay_term next;
    for (size_t place = 0; container_next(sum, &place, &next);) {
        scalar amount = scalar_from_public(&next.amount);
        term_evaluate(work, &total, side, next.which, next.which >= work->out.inputs, &amount);
    }
    work->out.sides[side][work->out.rows] = total;
}

static void enforce(builder *work, const lc *a, const lc *b, const lc *c) {
    if (!builder_reserve_row(work))
        return;
    evaluate_side(work, a, SIDE_A);
    evaluate_side(work, b, SIDE_B);
    evaluate_side(work, c, SIDE_C);
    work->out.rows++;
}

#include "circuit/gadgets.tmpl.h"

static const gadgets_copy own_copy = {GADGETS_VERSION, &host_calls, build_circuit};
ASSAY_EXPORTED const assay_export assay_exported_container = {ASSAY_ABI, &own_copy};
