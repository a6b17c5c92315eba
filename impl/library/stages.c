#include <stdlib.h>

#include "base/memory.h"
#include "curves/curves.h"
#include "ec/encoding.h"
#include "library/library.h"

_Static_assert((int)ASSAY_BN254 == CURVE_BN254 && (int)ASSAY_G2 == GROUP_G2 &&
                   (int)ASSAY_INVERSE == NTT_INVERSE && (int)ASSAY_COSET == NTT_COSET &&
                   sizeof(assay_scalar) == sizeof(scalar),
               "assay.h's values are passed on as they are");

static const assay_msm *their_msm;
static const assay_ntt *their_ntt;
static bool g2_is_ours;

typedef struct {
    void *inner;
    const msm_table *ours; // if it stands in for theirs
    size_t count;
    const uint32_t *wires;
    void *decoded; // a copy of points that came encoded, or NULL
    // With `wires`, each point's own scalar. Few libraries take no points, so an empty MSM reaches
    // them as the zero here times the generator.
    scalar gathered[];
} msm_plan;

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

static status msm_open(void **opened, curve_id curve, group_id group, const void *points,
                       size_t count, const msm_options *options, reason *why) {
    const cpu_curve *own = cpu_curve_of(curve);
    msm_plan *plan;
    if (memory_allocate((void **)&plan,
                        sizeof *plan + (1 + (options->wires ? count : 0)) * sizeof(scalar),
                        "an MSM", why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    *plan = (msm_plan){.count = count, .wires = options->wires};
    if (options->encoded && memory_allocate(&plan->decoded, count * own->groups[group].point_bytes,
                                            "an MSM's points", why) != STATUS_OK) {
        free(plan);
        return STATUS_NO_MEMORY;
    }
    if (plan->decoded)
        points_decode(&own->groups[group], plan->decoded, points, count);
    const void *theirs = plan->decoded ? plan->decoded : points;
    assay_msm_shape shape = {(assay_curve)curve, (assay_group)group, own->groups[group].point_bytes,
                             count ? theirs : own->groups[group].generator, count ? count : 1};
    assay_status given = their_msm->open(&plan->inner, &shape);
    status outcome = translate(given, "open", why);
    // Only a prover's scalars are resident.
    if (given == ASSAY_UNSUPPORTED && group == GROUP_G2 && options->resident) {
        g2_is_ours = true;
        plan->ours = own->stages.msm[group];
        outcome = plan->ours->open(&plan->inner, points, count, options, why);
    }
    if (outcome == STATUS_OK) {
        *opened = plan;
    } else {
        free(plan->decoded);
        free(plan);
    }
    return outcome;
}

static status msm_load(void *opaque, const scalar *scalars, reason *why) {
    msm_plan *plan = opaque;
    if (plan->ours)
        return plan->ours->load(plan->inner, scalars, why);
    for (size_t i = 0; plan->wires && i < plan->count; i++)
        plan->gathered[i] = scalars[plan->wires[i]];
    scalars = plan->wires || plan->count == 0 ? plan->gathered : scalars;
    return translate(their_msm->load(plan->inner, (const assay_scalar *)scalars), "load", why);
}

static status msm_run(void *opaque, void *sum, readings *phases, reason *why) {
    const msm_plan *plan = opaque;
    if (plan->ours)
        return plan->ours->run(plan->inner, sum, phases, why);
    return translate(their_msm->run(plan->inner, sum), "run", why);
}

static void msm_describe(const void *plan, readings *facts) {
    (void)plan;
    if (g2_is_ours)
        readings_add(facts, "g2_is_ours", 1);
}

static void msm_close(void *opaque) {
    msm_plan *plan = opaque;
    (plan->ours ? plan->ours->close : their_msm->close)(plan->inner);
    free(plan->decoded);
    free(plan);
}

static assay_scalar as_public(scalar value) {
    assay_scalar copy;
    memcpy(&copy, &value, sizeof copy);
    return copy;
}

static status ntt_open(void **plan, curve_id curve, unsigned log_n, ntt_kind kind, reason *why) {
    const scalar_field *field = &cpu_curve_of(curve)->scalars;
    assay_ntt_shape shape = {(assay_curve)curve,
                             (assay_ntt_kind)kind,
                             log_n,
                             as_public(field->modulus),
                             as_public(ntt_root(field, log_n, kind == NTT_INVERSE)),
                             as_public(ntt_root(field, kind == NTT_COSET ? log_n + 1 : 0, false)),
                             as_public(ntt_scale(field, kind == NTT_INVERSE ? log_n : 0))};
    return translate(their_ntt->open(plan, &shape), "open", why);
}

static status ntt_load(void *plan, const scalar *input, reason *why) {
    return translate(their_ntt->load(plan, (const assay_scalar *)input), "load", why);
}

static status ntt_run(void *plan, readings *phases, reason *why) {
    (void)phases;
    return translate(their_ntt->run(plan), "run", why);
}

static status ntt_read(void *plan, scalar *output, reason *why) {
    return translate(their_ntt->read(plan, (assay_scalar *)output), "read", why);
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

static bool adopt_msm(stage_tables *stages, bool *uses_gpu, const assay_msm *table) {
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
    *uses_gpu = table->flags & ASSAY_GPU;
    return table->open && table->load && table->run && table->close;
}

static bool adopt_ntt(stage_tables *stages, bool *uses_gpu, const assay_ntt *table) {
    static ntt_table adapters[CURVE_COUNT] = {{open_bls12_381}, {open_bn254}};
    their_ntt = table;
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++) {
        ntt_table *adapter = &adapters[curve];
        *adapter = (ntt_table){adapter->open, ntt_load, ntt_run, ntt_read, table->close};
        stages[curve].ntt = adapter;
    }
    *uses_gpu = table->flags & ASSAY_GPU;
    return table->open && table->load && table->run && table->read && table->close;
}

status library_stages(stage_tables *stages, bool *uses_gpu, const char *path, export_kind kind,
                      reason *why) {
    const void *table;
    status outcome = library_find(&table, path, kind, why);
    if (outcome != STATUS_OK)
        return outcome;
    if (kind == EXPORT_MSM ? adopt_msm(stages, uses_gpu, table)
                           : adopt_ntt(stages, uses_gpu, table))
        return STATUS_OK;
    return FAIL(why, STATUS_BAD_INPUT, "the table that %s exports lacks one of its functions",
                path);
}
