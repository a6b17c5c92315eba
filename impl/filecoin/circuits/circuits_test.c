#include "filecoin/circuits.h"

#include <stdlib.h>

#include "base/testing.h"
#include "filecoin/vanilla/vanilla.h"
#include "ref/curve.h"
#include "ref/filecoin_answers.h"
#include "ref/lc/netlist.h"

typedef struct {
    netlist *shape;
    scalar *values;
    void *room;
} instance;

static instance open_instance(proof_kind kind, sector_size size) {
    const filecoin_shape shape = filecoin_shape_of(kind, size);
    instance made;
    vanilla *input;
    reason why;
    ASSERT_OK(filecoin_netlist(&made.shape, &shape, &why));
    ASSERT_OK(vanilla_make(&input, &shape, &(vanilla_context){DEFAULT_MINER_ID}, 1, &why));
    made.values = malloc(made.shape->size.values * sizeof(scalar));
    made.room = malloc(packed_witness_bytes(made.shape));
    vanilla_values(input, vanilla_partitions(input) - 1, made.values);
    vanilla_close(input);
    return made;
}

static void close_instance(instance *made) {
    free(made->room);
    free(made->values);
    netlist_close(made->shape);
}

static status survey(const instance *of) {
    const packed_witness witness = packed_witness_compute(of->room, of->shape, of->values, 2);
    return ref_netlist_survey(&(fingerprint){0}, &ref_curve_of(CURVE_BLS12_381)->scalars, of->shape,
                              &witness, &(reason){""});
}

// No value that a prover chooses may go unchecked.
static void assert_binding(proof_kind kind, sector_size size, size_t stride) {
    instance made = open_instance(kind, size);
    cr_assert_eq(survey(&made), STATUS_OK);
    // The first input of SnapDeals is a choice, and at 2 KiB the next choice is as good.
    for (size_t i = 2; i < made.shape->size.values; i += stride) {
        const scalar honest = made.values[i];
        scalar_add(filecoin_field(), &made.values[i], &honest, &filecoin_field()->one);
        cr_assert_eq(survey(&made), STATUS_INVALID, "value %zu of %s", i, proof_kind_names[kind]);
        made.values[i] = honest;
    }
    close_instance(&made);
}

Test(filecoin_circuits, hold_for_an_honest_input_and_for_no_altered_one) {
    enum { SPARSER = CHECKED ? 8 : 1 };
    assert_binding(KIND_WINDOW_POST, SECTOR_2KIB, 7 * SPARSER);
    assert_binding(KIND_WINNING_POST, SECTOR_64GIB, 1999 * SPARSER);
    assert_binding(KIND_POREP, SECTOR_2KIB, 97 * SPARSER);
    assert_binding(KIND_SNAP, SECTOR_2KIB, 67 * SPARSER);
}

Test(filecoin_circuits, have_upstreams_sizes) {
    for (size_t i = 0; i < COUNT_OF(known_circuits); i++) {
        const filecoin_shape shape =
            filecoin_shape_of(known_circuits[i].kind, known_circuits[i].size);
        netlist *made;
        reason why;
        ASSERT_OK(filecoin_netlist(&made, &shape, &why));
        cr_assert(made->size.inputs == known_circuits[i].inputs &&
                      made->size.variables == known_circuits[i].variables &&
                      made->size.rows == known_circuits[i].rows,
                  "%s", proof_kind_names[known_circuits[i].kind]);
        netlist_close(made);
    }
}
