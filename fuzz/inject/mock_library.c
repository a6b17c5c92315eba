#include "inject/mock_library.h"

#include <stdlib.h>

#include "curves/curves.h"
#include "field/scalar_math.h"
#include "inject/sweep.h"

enum { ELEMENTS_MAX = 64 };

mock_library mock;
EXPORTED assay_export assay_exported_msm, assay_exported_ntt;

typedef struct {
    assay_msm_shape sum;
    const assay_scalar *scalars;
    assay_ntt_shape transform;
    scalar vector[ELEMENTS_MAX];
} mock_plan;

static bool fails(void) {
    return sweep_strikes(mock.failure == ASSAY_NO_MEMORY   ? STATUS_NO_MEMORY
                         : mock.failure == ASSAY_NO_DEVICE ? STATUS_UNAVAILABLE
                                                           : STATUS_FAULT);
}

static assay_status open_plan(void **plan, const mock_plan *draft) {
    if (fails())
        return mock.failure;
    if (!(*plan = malloc(sizeof *draft)))
        return ASSAY_NO_MEMORY;
    memcpy(*plan, draft, sizeof *draft);
    mock.open_plans++;
    return ASSAY_OK;
}

static void close_plan(void *plan) {
    mock.open_plans--;
    free(plan);
}

static assay_status msm_open(void **plan, const assay_msm_shape *shape) {
    CHECK(shape->count > 0 &&
          shape->point_bytes == cpu_curves[shape->curve]->groups[shape->group].point_bytes);
    return mock.lacks_g2 && shape->group == ASSAY_G2 ? ASSAY_UNSUPPORTED
                                                     : open_plan(plan, &(mock_plan){*shape});
}

static assay_status msm_load(void *plan, const assay_scalar *scalars) {
    ((mock_plan *)plan)->scalars = scalars;
    return fails() ? mock.failure : ASSAY_OK;
}

static assay_status msm_run(void *opaque, void *sum) {
    const mock_plan *plan = opaque;
    const void *points[ELEMENTS_MAX];
    if (fails())
        return mock.failure;
    CHECK(plan->sum.count <= ELEMENTS_MAX);
    for (size_t i = 0; i < plan->sum.count; i++)
        points[i] = (const char *)plan->sum.points + i * plan->sum.point_bytes;
    cpu_curves[plan->sum.curve]->groups[plan->sum.group].combine(
        sum, points, (const scalar *)plan->scalars, plan->sum.count);
    mock.runs++;
    return ASSAY_OK;
}

static assay_status ntt_open(void **plan, const assay_ntt_shape *shape) {
    CHECK(1U << shape->log_n <= ELEMENTS_MAX &&
          !memcmp(&shape->modulus, &cpu_curves[shape->curve]->scalars.modulus, sizeof(scalar)));
    return mock.lacks_inverse && shape->kind == ASSAY_INVERSE
               ? ASSAY_UNSUPPORTED
               : open_plan(plan, &(mock_plan){.transform = *shape});
}

static assay_status ntt_load(void *opaque, const assay_scalar *input) {
    mock_plan *plan = opaque;
    memcpy(plan->vector, input, sizeof *input << plan->transform.log_n);
    return fails() ? mock.failure : ASSAY_OK;
}

static assay_status ntt_run(void *opaque) {
    mock_plan *plan = opaque;
    const assay_ntt_shape *shape = &plan->transform;
    const scalar_field *field = &cpu_curves[shape->curve]->scalars;
    const bool inverse = shape->kind == ASSAY_INVERSE;
    scalar out[ELEMENTS_MAX], x = *(const scalar *)&shape->shift;
    for (uint32_t i = 0; i >> shape->log_n == 0; i++) {
        scalar value = {{0}};
        for (uint32_t j = 1U << shape->log_n; j-- > 0;) {
            scalar_mul(field, &value, &value, &x);
            scalar_add(field, &value, &value,
                       &plan->vector[inverse ? index_reversed(j, shape->log_n) : j]);
        }
        scalar_mul(field, &out[inverse ? i : index_reversed(i, shape->log_n)], &value,
                   (const scalar *)&shape->scale);
        scalar_mul(field, &x, &x, (const scalar *)&shape->root);
    }
    memcpy(plan->vector, out, sizeof *out << shape->log_n);
    mock.runs++;
    return fails() ? mock.failure : ASSAY_OK;
}

static assay_status ntt_read(void *opaque, assay_scalar *output) {
    const mock_plan *plan = opaque;
    memcpy(output, plan->vector, sizeof *output << plan->transform.log_n);
    return fails() ? mock.failure : ASSAY_OK;
}

void mock_library_reset(void) {
    mock = (mock_library){{msm_open, msm_load, msm_run, close_plan},
                          {ntt_open, ntt_load, ntt_run, ntt_read, close_plan},
                          .failure = ASSAY_FAILED};
    assay_exported_msm = (assay_export){ASSAY_ABI, &mock.msm};
    assay_exported_ntt = (assay_export){ASSAY_ABI, &mock.ntt};
}
