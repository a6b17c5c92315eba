#include "service/workers/input.h"

#include <glib.h>

#include "base/testing.h"
#include "service/load/request.h"

static void assert_survives(proof_kind kind, sector_size size, size_t partitions) {
    const filecoin_shape shape = filecoin_shape_of(kind, size);
    const size_t count = filecoin_value_count(&shape);
    const vanilla_context context = {DEFAULT_MINER_ID};
    vanilla *made;
    proof_order order;
    job_input packed;
    input_summary found;
    reason why;
    ASSERT_OK(vanilla_make(&made, &shape, &context, 1, &why));
    ASSERT_OK(order_open(&order, made, &context, ONLY_PARTITION, &why));
    const proof_request request = request_of(&order);
    ASSERT_OK(input_pack(&packed, &request, &why));
    ASSERT_OK(input_convert(&found, packed.file, &why));
    cr_assert(found.circuit == (int)(kind * SECTOR_SIZES + size) && found.partitions == partitions);
    cr_assert_geq(packed.bytes, partitions * count * sizeof(scalar));
    scalar *expected = g_new(scalar, count);
    for (size_t partition = 0; partition < partitions; partition++) {
        scalar *values;
        vanilla_values(order.input, partition, expected);
        ASSERT_OK(input_values(&values, packed.file, &shape, partition, &why));
        cr_assert_arr_eq(values, expected, count * sizeof *values);
        free(values);
    }
    g_free(expected);
    input_close(&packed);
    g_free(request.vanilla_proofs);
    order_close(&order);
}

Test(job_input, a_prover_gets_each_partitions_own_values) {
    assert_survives(KIND_POREP, SECTOR_32GIB, 10);
    assert_survives(KIND_SNAP, SECTOR_8MIB, 4);
    assert_survives(KIND_WINNING_POST, SECTOR_64GIB, 1);
}
