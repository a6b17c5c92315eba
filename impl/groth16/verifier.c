#include "groth16/verifier.h"

#include "base/threads.h"
#include "ec/encoding.h"

// What is wrong with a point, or NULL.
static const char *flaw_of(const group_math *group, const void *point) {
    if (!group->is_on_curve(point))
        return "is not on the curve";
    any_point multiple;
    group->combine(&multiple, &point, &group->scalars->modulus, 1);
    return point_is_infinite(&multiple, group->point_bytes) ? NULL
                                                            : "is not in the subgroup of order r";
}

typedef struct {
    const char *name;
    const void *point;
    group_id group;
} named_point;

static status sum_inputs(const verifying_key *key, any_point *sum, const scalar *publics,
                         reason *why) {
    const group_math *g1 = &key->curve->groups[GROUP_G1];
    const msm_table *table = key->curve->stages.msm[GROUP_G1];
    void *plan;
    status outcome = table->open(&plan, key->bases + g1->point_bytes, key->inputs - 1,
                                 &(msm_options)MSM_AUTOMATIC, why);
    if (outcome != STATUS_OK)
        return outcome;
    outcome = table->load(plan, publics, why);
    if (outcome == STATUS_OK)
        outcome = table->run(plan, sum, &(readings){0}, why);
    table->close(plan);
    if (outcome == STATUS_OK)
        g1->combine(sum, (const void *const[]){sum, key->bases}, (const scalar[]){{{1}}, {{1}}}, 2);
    return outcome;
}

status proof_verify(const verifying_key *key, const proof *given, const scalar *publics,
                    size_t count, reason *why) {
    if (count != key->inputs - 1)
        return FAIL(why, STATUS_INVALID, "the key takes %zu public values, but there are %zu",
                    key->inputs - 1, count);
    const named_point points[] = {{"pi_a", &given->a, GROUP_G1},
                                  {"pi_b", &given->b, GROUP_G2},
                                  {"pi_c", &given->c, GROUP_G1}};
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        const char *flaw = flaw_of(&key->curve->groups[points[i].group], points[i].point);
        if (flaw)
            return FAIL(why, STATUS_INVALID, "%s %s", points[i].name, flaw);
    }
    any_point inputs, minus_a = given->a;
    status outcome = sum_inputs(key, &inputs, publics, why);
    if (outcome != STATUS_OK)
        return outcome;
    key->curve->groups[GROUP_G1].negate(&minus_a);
    if (!key->curve->pairing(
            NULL, (const void *const[]){&minus_a, &key->alpha1, &inputs, &given->c},
            (const void *const[]){&given->b, &key->beta2, &key->gamma2, &key->delta2}, 4))
        return FAIL(why, STATUS_INVALID, "its equation does not hold for these public values");
    return STATUS_OK;
}

typedef struct {
    const verifying_key *verifier;
    const key_query *queries;
    const char *name;
    bool encoded;
} inspection;

static status check_base(void *opaque, size_t input, reason *why) {
    const inspection *work = opaque;
    const group_math *g1 = &work->verifier->curve->groups[GROUP_G1];
    const char *flaw = flaw_of(g1, work->verifier->bases + input * g1->point_bytes);
    return flaw ? FAIL(why, STATUS_BAD_INPUT, "%s is damaged: IC[%zu] %s", work->name, input, flaw)
                : STATUS_OK;
}

status verifying_key_check(const verifying_key *key, const char *name, reason *why) {
    const named_point points[] = {{"alpha", &key->alpha1, GROUP_G1},
                                  {"beta", &key->beta2, GROUP_G2},
                                  {"gamma", &key->gamma2, GROUP_G2},
                                  {"delta", &key->delta2, GROUP_G2}};
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        const group_math *group = &key->curve->groups[points[i].group];
        // With an infinite point the equation would ignore a part of the proof.
        const char *flaw = point_is_infinite(points[i].point, group->point_bytes)
                               ? "is the point at infinity"
                               : flaw_of(group, points[i].point);
        if (flaw)
            return FAIL(why, STATUS_BAD_INPUT, "%s is damaged: %s %s", name, points[i].name, flaw);
    }
    return threads_try(threads_available(), check_base, &(inspection){key, NULL, name}, key->inputs,
                       why);
}

static status check_on_curve(const group_math *group, const void *points, size_t count,
                             const char *name, reason *why) {
    for (size_t i = 0; i < count; i++)
        if (!group->is_on_curve((const char *)points + i * group->point_bytes))
            return FAIL(why, STATUS_BAD_INPUT,
                        "%s is damaged: it has a point that is not on the curve", name);
    return STATUS_OK;
}

static status check_query(void *opaque, size_t query, reason *why) {
    enum { AT_ONCE = 64 };
    const inspection *work = opaque;
    const group_math *group = &work->verifier->curve->groups[query_group((query_id)query)];
    const key_query *list = &work->queries[query];
    if (!work->encoded)
        return check_on_curve(group, list->points, list->count, work->name, why);
    status outcome = STATUS_OK;
    for (size_t first = 0; first < list->count && outcome == STATUS_OK; first += AT_ONCE) {
        any_point room[AT_ONCE];
        const size_t count = min_size(AT_ONCE, list->count - first);
        outcome = points_decode(group, room, list->points + first * group->point_bytes, count) > 0
                      ? FAIL(why, STATUS_BAD_INPUT,
                             "%s is damaged: it has bytes that encode no point", work->name)
                      : check_on_curve(group, room, count, work->name, why);
    }
    return outcome;
}

status proving_key_check(const proving_key *key, const char *name, reason *why) {
    const group_math *g1 = &key->verifier.curve->groups[GROUP_G1];
    if (verifying_key_check(&key->verifier, name, why) != STATUS_OK ||
        check_on_curve(g1, &key->beta1, 1, name, why) != STATUS_OK ||
        check_on_curve(g1, &key->delta1, 1, name, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    return threads_try(threads_available(), check_query,
                       &(inspection){&key->verifier, key->queries, name, key->encoded}, QUERIES,
                       why);
}
