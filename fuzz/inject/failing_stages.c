#include "inject/failing_stages.h"

#include <stdatomic.h>

#include "inject/failing_malloc.h"

static const stage_tables *real;
static atomic_size_t pinned;

#define UNLESS_IT_FAILS(call)                                                                      \
    (failure_strikes() ? FAIL(why, STATUS_NO_MEMORY, "the device failed") : (status)(call))

static status load_witness(void *plan, const scalar **resident, const scalar *values,
                           bool montgomery, reason *why) {
    return UNLESS_IT_FAILS(real->witness->load(plan, resident, values, montgomery, why));
}

static status load_rows(void *plan, const row_values *values, readings *phases, reason *why) {
    return UNLESS_IT_FAILS(real->quotient->load(plan, values, phases, why));
}

static status run_quotient(void *plan, const scalar **h, readings *phases, reason *why) {
    return UNLESS_IT_FAILS(real->quotient->run(plan, h, phases, why));
}

static status load_g1(void *plan, const scalar *scalars, reason *why) {
    return UNLESS_IT_FAILS(real->msm[GROUP_G1]->load(plan, scalars, why));
}

static status run_g2(void *plan, void *sum, readings *phases, reason *why) {
    return UNLESS_IT_FAILS(real->msm[GROUP_G2]->run(plan, sum, phases, why));
}

static status pin(const void *start, size_t bytes, reason *why) {
    (void)start, (void)bytes;
    status outcome = UNLESS_IT_FAILS(STATUS_OK);
    pinned += outcome == STATUS_OK;
    return outcome;
}

static status unpin(const void *start, reason *why) {
    (void)start;
    pinned--;
    return UNLESS_IT_FAILS(STATUS_OK);
}

const stage_tables *failing_stages(const stage_tables *real_stages) {
    static stage_tables stages;
    static witness_table witness;
    static quotient_table quotient;
    static msm_table g1, g2;
    real = real_stages;
    witness = *real->witness;
    witness.load = load_witness;
    quotient = *real->quotient;
    quotient.load = load_rows;
    quotient.run = run_quotient;
    g1 = *real->msm[GROUP_G1];
    g1.load = load_g1;
    g2 = *real->msm[GROUP_G2];
    g2.run = run_g2;
    stages = (stage_tables){real->ntt,
                            {&g1, &g2},
                            &quotient,
                            &witness,
                            .pin = pin,
                            .unpin = unpin,
                            .device = real->device};
    return &stages;
}

size_t failing_stages_pinned(void) {
    return pinned;
}
