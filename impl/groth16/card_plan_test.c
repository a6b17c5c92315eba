#include "groth16/card_plan.h"

#include "base/testing.h"
#include "circuit/netlist/hash_circuits.h"
#include "curves/curves.h"
#include "groth16/keygen/system.h"
#include "msm/gpu_shape.h"

static const size_t MIB = 1 << 20;

static key_size size_of(size_t blocks) {
    key_size size;
    reason why;
    netlist *shape;
    ASSERT_OK(sha256_netlist(&shape, (net_wire[256]){0}, &bls12_381_cpu.scalars, 64 * blocks,
                             &system_allocator, &why));
    ASSERT_OK(system_size_of_netlist(&size, &bls12_381_cpu, shape, &why));
    netlist_close(shape);
    return size;
}

// Each sum must find a shape in the room that it is given.
static card_plan planned(const key_size *size, const prover_options *options, size_t bytes) {
    card_plan plan;
    reason why;
    ASSERT_OK(card_plan_make(&plan, size, options, bytes, &why));
    cr_assert_leq(plan.bytes, bytes);
    for (query_id query = 0; query < QUERIES; query++) {
        msm_problem sum = {size->points[query], query == QUERY_B2 ? 192 : 96, 255,
                           prover_sum_options(size, options, query)};
        sum.options.room = plan.sums[query];
        sum.options.tables = plan.tables && query == QUERY_H;
        ASSERT_OK(msm_shape_choose(&(msm_shape){0}, &sum, 0, &why));
    }
    return plan;
}

static const prover_options usual = {.tables = true, .streams = true};

Test(card_plan, a_small_key_gets_tables_and_streams) {
    key_size size = size_of(150);
    card_plan plan = planned(&size, &usual, 80000 * MIB);
    cr_assert(plan.tables && plan.shared_bytes == 0 && plan.streamed_bytes == 0);
}

Test(card_plan, the_largest_key_stays_on_80_gb_and_streams_through_16) {
    key_size size = size_of(4900);
    cr_assert_eq(size.log_n, 27);
    card_plan plan = planned(&size, &usual, 80000 * MIB);
    cr_assert(!plan.tables && plan.shared_bytes > 0 && plan.streamed_bytes == 0);
    plan = planned(&size, &usual, 15000 * MIB);
    cr_assert(plan.streams_rows && plan.streamed_bytes > 40000 * MIB);
}

Test(card_plan, whatever_is_at_least_the_least_will_do) {
    for (size_t blocks = 1; blocks <= 5000; blocks *= 17) {
        key_size size = size_of(blocks);
        prover_options options = {.tables = true, .streams = true, .one_window = blocks % 3 == 2};
        size_t least = card_plan_least_bytes(&size, &options), streamed = SIZE_MAX;
        for (size_t bytes = least; streamed > 0; bytes += bytes / 5)
            streamed = planned(&size, &options, bytes).streamed_bytes;
        reason why;
        ASSERT_FAILS(card_plan_make(&(card_plan){0}, &size, &options, least - 1, &why),
                     STATUS_NO_MEMORY, "MiB are free");
        options.card_bytes = least - 1;
        ASSERT_FAILS(card_plan_make(&(card_plan){0}, &size, &options, SIZE_MAX, &why),
                     STATUS_NO_MEMORY, "MiB are allowed");
    }
}
