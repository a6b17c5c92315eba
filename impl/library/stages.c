#include <stdlib.h>

#include "base/memory.h"
#include "curves/curves.h"
#include "ec/encoding.h"
#include "library/handover.h"
#include "library/library.h"

_Static_assert((int)ASSAY_BN254 == CURVE_BN254 && (int)ASSAY_G2 == GROUP_G2 &&
                   (int)ASSAY_INVERSE == NTT_INVERSE && (int)ASSAY_COSET == NTT_COSET &&
                   sizeof(assay_scalar) == sizeof(scalar),
               "assay.h's values are passed on as they are");

static const assay_msm *their_msm;
static const assay_ntt *their_ntt;
static const stage_tables *host; // whose memory the scalars are in

typedef struct {
    void *inner;
    handover scalars;
    void *decoded; // an MSM's copy of points that came encoded, or NULL
} guest_plan;

static status plan_open(guest_plan **plan, size_t count, const uint32_t *wires, unsigned flags,
                        reason *why) {
    if (memory_allocate((void **)plan, sizeof **plan, "a library's plan", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    return handover_open(&(*plan)->scalars, host, count, wires, flags & ASSAY_CARD_MEMORY, why);
}

static void plan_free(guest_plan *plan) {
    if (!plan)
        return;
    handover_close(&plan->scalars);
    free(plan->decoded);
    free(plan);
}

static status plan_deliver(void **opened, guest_plan *plan, status outcome) {
    if (outcome == STATUS_OK)
        *opened = plan;
    else
        plan_free(plan);
    return outcome;
}

static status translate(assay_status given, const char *call, reason *why) {
    switch (given) {
    case ASSAY_OK:
        return STATUS_OK;
    case ASSAY_UNSUPPORTED:
        return FAIL(why, STATUS_UNAVAILABLE, "it does not support these parameters");
    case ASSAY_NO_MEMORY:
        return FAIL(why, STATUS_NO_MEMORY, "its `%s` ran out of memory", call);
    case ASSAY_NO_DEVICE:
        return FAIL(why, STATUS_UNAVAILABLE, "it found no device");
    default:
        return FAIL(why, STATUS_FAULT, "its `%s` reported a failure", call);
    }
}

// Few libraries take no points, so an empty MSM reaches them as zero times the generator.
static status msm_open(void **opened, curve_id curve, group_id id, const void *points, size_t count,
                       const msm_options *options, reason *why) {
    const group_math *group = &cpu_curve_of(curve)->groups[id];
    guest_plan *plan = NULL;
    status outcome = plan_open(&plan, count, options->wires, their_msm->flags, why);
    if (outcome == STATUS_OK && options->encoded)
        outcome =
            memory_allocate(&plan->decoded, count * group->point_bytes, "an MSM's points", why);
    if (outcome != STATUS_OK)
        return plan_deliver(opened, plan, outcome);
    if (options->encoded)
        points_decode(group, plan->decoded, points, count);
    const void *theirs = options->encoded ? plan->decoded : points;
    assay_msm_shape shape = {(assay_curve)curve, (assay_group)id, group->point_bytes,
                             count ? theirs : group->generator, count ? count : 1};
    return plan_deliver(opened, plan,
                        translate(their_msm->open(&plan->inner, &shape), "open", why));
}

static status msm_load(void *opaque, const scalar *scalars, reason *why) {
    static const assay_scalar zero;
    const guest_plan *plan = opaque;
    status outcome = handover_give(&plan->scalars, &scalars, why);
    const assay_scalar *given = plan->scalars.count ? (const assay_scalar *)scalars : &zero;
    return outcome == STATUS_OK ? translate(their_msm->load(plan->inner, given), "load", why)
                                : outcome;
}

static status msm_run(void *plan, void *sum, readings *phases, reason *why) {
    (void)phases;
    return translate(their_msm->run(((guest_plan *)plan)->inner, sum), "run", why);
}

static void msm_describe(const void *plan, readings *facts) {
    (void)plan, (void)facts;
}

static void msm_close(void *plan) {
    their_msm->close(((guest_plan *)plan)->inner);
    plan_free(plan);
}

static assay_scalar as_public(scalar value) {
    assay_scalar copy;
    memcpy(&copy, &value, sizeof copy);
    return copy;
}

static status ntt_open(void **opened, curve_id curve, unsigned log_n, ntt_kind kind, reason *why) {
    const scalar_field *field = &cpu_curve_of(curve)->scalars;
    assay_ntt_shape shape = {(assay_curve)curve,
                             (assay_ntt_kind)kind,
                             log_n,
                             as_public(field->modulus),
                             as_public(ntt_root(field, log_n, kind == NTT_INVERSE)),
                             as_public(ntt_root(field, kind == NTT_COSET ? log_n + 1 : 0, false)),
                             as_public(ntt_scale(field, kind == NTT_INVERSE ? log_n : 0))};
    guest_plan *plan = NULL;
    status outcome = plan_open(&plan, (size_t)1 << log_n, NULL, their_ntt->flags, why);
    if (outcome == STATUS_OK)
        outcome = translate(their_ntt->open(&plan->inner, &shape), "open", why);
    return plan_deliver(opened, plan, outcome);
}

static status ntt_load(void *opaque, const scalar *input, reason *why) {
    const guest_plan *plan = opaque;
    status outcome = handover_give(&plan->scalars, &input, why);
    return outcome == STATUS_OK
               ? translate(their_ntt->load(plan->inner, (const assay_scalar *)input), "load", why)
               : outcome;
}

static status ntt_run(void *plan, readings *phases, reason *why) {
    (void)phases;
    return translate(their_ntt->run(((guest_plan *)plan)->inner), "run", why);
}

static status ntt_read(void *opaque, scalar *output, reason *why) {
    const guest_plan *plan = opaque;
    scalar *room = handover_room(&plan->scalars, output);
    status outcome = translate(their_ntt->read(plan->inner, (assay_scalar *)room), "read", why);
    return outcome == STATUS_OK ? handover_take(&plan->scalars, output, why) : outcome;
}

static void ntt_close(void *plan) {
    their_ntt->close(((guest_plan *)plan)->inner);
    plan_free(plan);
}

// Our tables know their curve and group by being one for each.
#define MSM_OPENER(name, curve, group)                                                             \
    static status name(void **plan, const void *points, size_t count, const msm_options *options,  \
                       reason *why) {                                                              \
        return msm_open(plan, curve, group, points, count, options, why);                          \
    }
#define NTT_OPENER(name, curve)                                                                    \
    static status name(void **plan, unsigned log_n, ntt_kind kind, reason *why) {                  \
        return ntt_open(plan, curve, log_n, kind, why);                                            \
    }
MSM_OPENER(open_bls12_381_g1, CURVE_BLS12_381, GROUP_G1)
MSM_OPENER(open_bls12_381_g2, CURVE_BLS12_381, GROUP_G2)
MSM_OPENER(open_bn254_g1, CURVE_BN254, GROUP_G1)
MSM_OPENER(open_bn254_g2, CURVE_BN254, GROUP_G2)
NTT_OPENER(open_bls12_381, CURVE_BLS12_381)
NTT_OPENER(open_bn254, CURVE_BN254)

static bool adopt_msm(stage_tables *stages, const assay_msm *table) {
    static msm_table adapters[CURVE_COUNT][GROUP_COUNT] = {
        {{open_bls12_381_g1}, {open_bls12_381_g2}}, {{open_bn254_g1}, {open_bn254_g2}}};
    their_msm = table;
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++) {
        for (group_id group = 0; group < GROUP_COUNT; group++) {
            msm_table *adapter = &adapters[curve][group];
            *adapter = (msm_table){adapter->open, msm_load, msm_run, NULL, msm_describe, msm_close};
            stages[curve].msm[group] = adapter;
        }
    }
    return table->open && table->load && table->run && table->close;
}

static bool adopt_ntt(stage_tables *stages, const assay_ntt *table) {
    static ntt_table adapters[CURVE_COUNT] = {{open_bls12_381}, {open_bn254}};
    their_ntt = table;
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++) {
        ntt_table *adapter = &adapters[curve];
        *adapter = (ntt_table){adapter->open, ntt_load, ntt_run, ntt_read, ntt_close};
        stages[curve].ntt = adapter;
    }
    return table->open && table->load && table->run && table->read && table->close;
}

bool library_uses_gpu(const void *table, export_kind kind) {
    return ASSAY_GPU & (kind == EXPORT_MSM ? ((const assay_msm *)table)->flags
                                           : ((const assay_ntt *)table)->flags);
}

status library_stages(stage_tables *stages, const char *path, export_kind kind, reason *why) {
    host = stages;
    const void *table;
    status outcome = library_find(&table, path, kind, why);
    if (outcome != STATUS_OK)
        return outcome;
    if (kind == EXPORT_MSM ? adopt_msm(stages, table) : adopt_ntt(stages, table))
        return STATUS_OK;
    return FAIL(why, STATUS_BAD_INPUT, "the table that %s exports lacks one of its functions",
                path);
}
