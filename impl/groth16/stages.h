// What a prover needs of a curve and a processor, as tables. curves/ and the CUDA module fill them.
#pragma once

#include "ec/pairing.h"
#include "msm/msm.h"
#include "msm/multiples.h"
#include "msm/rates.h"
#include "ntt/card_netlist.h"
#include "ntt/transform.h"

BEGIN_C

// Brings a witness into the processor's own memory, in plain form.
typedef struct {
    // On a GPU it goes to `room`, unless that is NULL.
    status (*open)(void **plan, size_t count, void *room, reason *why);
    // Done on return. `resident` lasts until the next call, and may be `values` itself.
    status (*load)(void *plan, const scalar **resident, const scalar *values, bool montgomery,
                   reason *why);
    void (*close)(void *plan);
} witness_table;

// What only a GPU has.
typedef struct {
    // Chooses the card for what this thread opens from now on; at first it is card 0. A plan stays
    // on its card, whichever thread calls it.
    status (*use)(unsigned card, reason *why);
    status (*free_bytes)(size_t *bytes, reason *why);
    // Memory for stages to share. `close` frees it.
    status (*open)(void **holder, char **start, size_t bytes, reason *why);
    // These are done on return. The first goes in any direction; the second is on the card alone.
    status (*copy)(void *holder, void *to, const void *from, size_t bytes, reason *why);
    status (*gather)(void *holder, scalar *to, const scalar *from, const uint32_t *places,
                     size_t count, reason *why);
    void (*close)(void *holder);
    // As multiples_write.
    status (*multiples[GROUP_COUNT])(void *points, const factor_list *factors, reason *why);
    const netlist_table *netlist;
} device_table;

// One curve's stages on one kind of processor.
typedef struct {
    const ntt_table *ntt;
    const msm_table *msm[GROUP_COUNT];
    const quotient_table *quotient;
    const witness_table *witness;
    const rate_table *products[FIELD_COUNT], *additions[GROUP_COUNT];
    // For a device, and otherwise NULL: page-locks host memory, so that uploads need no staging.
    status (*pin)(const void *start, size_t bytes, reason *why);
    status (*unpin)(const void *start, reason *why);
    const device_table *device; // or NULL
} stage_tables;

typedef enum { CURVE_BLS12_381, CURVE_BN254, CURVE_COUNT } curve_id;

// A curve's arithmetic, and its stages on the CPU.
typedef struct {
    curve_id id;
    const char *name;
    const char *snarkjs_name;
    scalar_field scalars;
    // The prime of the coordinates, whose limbs are half of a G1 point.
    const uint64_t *base_modulus;
    group_math groups[GROUP_COUNT];
    pairing_function *pairing;
    stage_tables stages;
} cpu_curve;

static inline size_t base_limbs(const cpu_curve *curve) {
    return curve->groups[GROUP_G1].point_bytes / (2 * sizeof(uint64_t));
}

// What the CPU's witness_table is filled with. A curve wraps `open`.
status cpu_witness_open(void **plan, transformer work, size_t count, reason *why);
status cpu_witness_load(void *plan, const scalar **resident, const scalar *values, bool montgomery,
                        reason *why);
void cpu_witness_close(void *plan);

END_C
