// The gadgets with no lists and no field: every wire of SHA-256 is a bit, so a byte holds it.
#include "base/threads.h"
#include "lc/witness_only.h"
#include "ref/groth16.h"

typedef struct {
    builder work; // first, so that the gadgets' pointer leads to the bits
    uint8_t *bits;
} bit_list;

static inline variable append_bit(builder *work, bool value) {
    CHECK(work->out.variables < work->variable_capacity);
    ((bit_list *)work)->bits[work->out.variables] = value;
    return (variable)work->out.variables++;
}

#define new_bit append_bit
// Only SHA-256's are used.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#include "circuit/gadgets.tmpl.h"
#pragma GCC diagnostic pop

typedef struct {
    scalar *witness;
    const uint8_t *bits;
} widening;

static void widen_range(void *opaque, size_t first, size_t end) {
    const widening *job = opaque;
    for (size_t i = first; i < end; i++)
        job->witness[i] = (scalar){{job->bits[i]}};
}

void ref_sha256_witness(scalar *witness, size_t variables, const circuit *wanted, uint8_t *room) {
    enum { SHARE = 1 << 16 };
    bit_list list = {{.variable_capacity = variables, .field = *wanted->field}, room};
    append_bit(&list.work, true);
    synthesize_sha256(&list.work, wanted);
    CHECK(list.work.out.variables == variables);
    threads_share(threads_available(), widen_range, &(widening){witness, room}, variables, SHARE);
}
