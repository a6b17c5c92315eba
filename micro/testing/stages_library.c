// Our CPU's MSM and NTT as a user's library, with the fault that the variable FAULT names.
#include <stdio.h>
#include <stdlib.h>

#include "assay.h"
#include "curves/curves.h"

typedef struct {
    const msm_table *msm;
    const ntt_table *ntt;
    void *inner;
    size_t count;
} wrapper;

static reason why;

static bool has(const char *fault) {
    const char *given = getenv("FAULT");
    return given && strcmp(given, fault) == 0;
}

static assay_status as_public(status outcome) {
    if (outcome != STATUS_OK || has("reported"))
        fputs("the abacus broke", stderr);
    return outcome != STATUS_OK || has("reported") ? ASSAY_FAILED
           : has("no-device")                      ? ASSAY_NO_DEVICE
                                                   : ASSAY_OK;
}

static wrapper *wrap(void **plan, wrapper made) {
    CHECK(*plan = malloc(sizeof made));
    return memcpy(*plan, &made, sizeof made);
}

static assay_status msm_open(void **plan, const assay_msm_shape *shape) {
    if (has("unsupported") || (has("g1-only") && shape->group != ASSAY_G1))
        return ASSAY_UNSUPPORTED;
    wrapper *own = wrap(plan, (wrapper){cpu_curves[shape->curve]->stages.msm[shape->group]});
    size_t count = shape->count - (has("last-point") && shape->count > 5);
    return as_public(
        own->msm->open(&own->inner, shape->points, count, &(msm_options)MSM_AUTOMATIC, &why));
}

static assay_status msm_load(void *plan, const assay_scalar *scalars) {
    const wrapper *own = plan;
    return as_public(own->msm->load(own->inner, (const scalar *)scalars, &why));
}

static assay_status msm_run(void *plan, void *sum) {
    const wrapper *own = plan;
    return as_public(own->msm->run(own->inner, sum, &(readings){0}, &why));
}

static assay_status ntt_open(void **plan, const assay_ntt_shape *shape) {
    if (has("forward-only") && shape->kind != ASSAY_FORWARD)
        return ASSAY_UNSUPPORTED;
    wrapper *own = wrap(plan, (wrapper){.ntt = cpu_curves[shape->curve]->stages.ntt,
                                        .count = (size_t)1 << shape->log_n});
    return as_public(own->ntt->open(&own->inner, shape->log_n, (ntt_kind)shape->kind, &why));
}

static assay_status ntt_load(void *plan, const assay_scalar *input) {
    const wrapper *own = plan;
    return as_public(own->ntt->load(own->inner, (const scalar *)input, &why));
}

static assay_status ntt_run(void *plan) {
    const wrapper *own = plan;
    return has("idle") ? ASSAY_OK : as_public(own->ntt->run(own->inner, &(readings){0}, &why));
}

static assay_status ntt_read(void *plan, assay_scalar *output) {
    const wrapper *own = plan;
    return as_public(own->ntt->read(own->inner, (scalar *)output, &why));
}

static void close_either(void *plan) {
    wrapper *own = plan;
    (own->msm ? own->msm->close : own->ntt->close)(own->inner);
    free(own);
}

static assay_msm msm = {msm_open, msm_load, msm_run, close_either};
static assay_ntt ntt = {ntt_open, ntt_load, ntt_run, ntt_read, close_either};
ASSAY_EXPORT_MSM(msm)
EXPORTED assay_export assay_exported_ntt = {ASSAY_ABI, &ntt};

__attribute__((constructor)) static void choose_fault(void) {
    assay_exported_ntt.abi += has("version");
    msm.flags = ntt.flags = has("gpu")    ? ASSAY_GPU
                            : has("card") ? ASSAY_GPU | ASSAY_CARD_MEMORY
                                          : 0;
    msm.load = has("incomplete") ? NULL : msm.load;
}
