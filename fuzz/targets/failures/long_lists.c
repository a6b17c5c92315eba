// Work that is done a block, a share or a stripe at a time, on lists that cross several. Outputs
// start as junk.
#include <stdlib.h>

#include "base/threads.h"
#include "circuit/containers.h"
#include "circuit/netlist/hash_circuits.h"
#include "ec/encoding.h"
#include "field/scalar_math.h"
#include "groth16/keygen/trapdoor.h"
#include "groth16/verifier.h"
#include "ref/lc/lc.h"
#include "ref/msm.h"
#include "ref/quotient.h"
#include "targets/failures/scenes.h"

static void *junk(size_t count, size_t size) {
    void *block = malloc(count * size);
    CHECK(block);
    return memset(block, 0xa5, count * size);
}

static long draw_multiple(rng *generator) {
    return (long)rng_below(generator, 2 * MULTIPLE_MAX + 1) - MULTIPLE_MAX;
}

// Its last point is then taken off the curve.
static void check_as_key(subject *on, group_id id, char *points, size_t count, bool encoded) {
    const cpu_curve *curve = cpu_curve_of(on->curve);
    const trapdoor secret = trapdoor_of(&curve->scalars, 1);
    proving_key key = {{curve}, .encoded = encoded};
    trapdoor_write_points(&key, &secret);
    key.queries[id == GROUP_G2 ? QUERY_B2 : QUERY_C] = (key_query){points, NULL, count};
    expect(proving_key_check(&key, "it", &on->why), &on->why);
    char *last = &points[count * curve->groups[id].point_bytes - 16];
    *last ^= 1;
    expect_refused(proving_key_check(&key, "it", &on->why), STATUS_BAD_INPUT, "damaged", &on->why);
    *last ^= 1;
}

static void encode_points(subject *on, group_id id, rng *generator) {
    const group_math *group = &cpu_curve_of(on->curve)->groups[id];
    const size_t count = 257 + rng_below(generator, 256), bytes = group->point_bytes;
    char *points = junk(count, bytes), *encoded = junk(count, bytes), *decoded = junk(count, bytes);
    for (size_t i = 0; i < count; i++)
        memcpy(points + i * bytes, small_point(on->curve, id, draw_multiple(generator)), bytes);
    points_encode(group, memcpy(encoded, points, count * bytes), count);
    check_as_key(on, id, points, count, false);
    check_as_key(on, id, encoded, count, true);
    size_t flaws = 0;
    for (size_t i = rng_below(generator, 64); i < count;
         i += 1 + rng_below(generator, 64), flaws++) {
        // Any one of its numbers is out of range.
        const size_t width = 8 * group->base->limbs;
        encoded[i * bytes + width * rng_below(generator, (uint32_t)(bytes / width))] = (char)0xff;
        memset(points + i * bytes, 0, bytes);
    }
    CHECK(points_decode(group, decoded, encoded, count) == flaws);
    expect_bytes(on, decoded, points, count * bytes);
    free(decoded);
    free(encoded);
    free(points);
}

static void write_multiples(subject *on, rng *generator) {
    const group_math *group = &cpu_curve_of(on->curve)->groups[GROUP_G1];
    const size_t count = 16385 + rng_below(generator, 1024);
    scalar values[MULTIPLE_MAX + 1];
    uint32_t *wires = junk(count, sizeof *wires);
    char *points = junk(count, group->point_bytes);
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = scalar_of(group->scalars, i);
    for (size_t i = 0; i < count; i++)
        wires[i] = rng_below(generator, COUNT_OF(values));
    expect(multiples_write(group, points, &(factor_list){values, wires, count}, &on->why),
           &on->why);
    for (size_t i = 0; i < count; i++)
        expect_bytes(on, points + i * group->point_bytes,
                     small_point(on->curve, GROUP_G1, wires[i]), group->point_bytes);
    free(points);
    free(wires);
}

// In two pieces, each of which several tasks split.
static void sum_encoded(subject *on, rng *generator) {
    const cpu_curve *curve = cpu_curve_of(on->curve);
    const msm_table *table = curve->stages.msm[GROUP_G1];
    const size_t count = 10000 + rng_below(generator, 1024),
                 bytes = curve->groups[GROUP_G1].point_bytes;
    char *points = junk(count, bytes);
    long *multiples = junk(count, sizeof *multiples);
    scalar *scalars = junk(count, sizeof *scalars);
    void *plan;
    for (size_t i = 0; i < count; i++) {
        multiples[i] = draw_multiple(generator);
        memcpy(points + i * bytes, small_point(on->curve, GROUP_G1, multiples[i]), bytes);
        scalars[i] = (scalar){{rng_below(generator, 4)}};
    }
    points_encode(&curve->groups[GROUP_G1], points, count);
    expect(table->open(&plan, points, count,
                       &(msm_options){MSM_AUTO, .memory_mib = 1, .encoded = true}, &on->why),
           &on->why);
    expect(ref_msm_check_plan(&on->oracle->groups[GROUP_G1], table, plan, true, multiples, scalars,
                              count, &on->why),
           &on->why);
    table->close(plan);
    free(scalars);
    free(multiples);
    free(points);
}

void cross_blocks(subject *on, rng *generator) {
    for (group_id id = 0; id < GROUP_COUNT; id++)
        encode_points(on, id, generator);
    write_multiples(on, generator);
    sum_encoded(on, generator);
}

void divide_long_rows(subject *on, rng *generator) {
    enum { LOG_N = 15, SIZE = 1 << LOG_N };
    const cpu_curve *curve = cpu_curve_of(on->curve);
    const quotient_table *table = curve->stages.quotient;
    const quotient_options options = {.form = (quotient_form)choose(&on->input, QUOTIENT_FORMS)};
    const size_t rows = SIZE - 1 - rng_below(generator, SIZE / 4);
    scalar *a = junk((size_t)4 * SIZE, sizeof *a), *b = a + SIZE, *c = b + SIZE, *h = c + SIZE;
    void *plan;
    for (scalar *value = a; value < c; value++)
        *value = scalar_draw(&curve->scalars, generator);
    ref_complete_rows(&on->oracle->scalars, c, a, b, rows);
    expect(table->open(&plan, LOG_N, &options, &on->why), &on->why);
    expect(ref_quotient_check_plan(&on->oracle->scalars, table, plan, h,
                                   &(row_values){{a, b, c}, rows, a + rows, 1}, options.form, LOG_N,
                                   1, &on->why),
           &on->why);
    table->close(plan);
    free(a);
}

// Wires that lie far apart get the exponents that they would have side by side.
void spread_wires(subject *on, rng *generator) {
    enum { ROWS = 8, TERMS = SIDES * ROWS, WIRES = 6, APART = 30000 };
    const cpu_curve *curve = cpu_curve_of(on->curve);
    const trapdoor secret = trapdoor_of(&curve->scalars, 1);
    uint64_t starts[TERMS + 1] = {0};
    variable wires[TERMS];
    scalar coefficients[TERMS];
    key_exponents made[2];
    for (size_t i = 0; i < TERMS; i++) {
        starts[i + 1] = i + 1;
        wires[i] = rng_below(generator, WIRES);
        coefficients[i] = scalar_draw(&curve->scalars, generator);
    }
    pretend_cores(3 + rng_below(generator, 6));
    for (size_t turn = 0; turn < 2; turn++) {
        const circuit given = {.variables = 1 + (WIRES - 1) * (turn ? APART : 1),
                               .inputs = 1,
                               .rows = {ROWS, starts, wires, coefficients}};
        constraint_system system;
        expect(system_of_rows(&system, curve, &given, &on->why), &on->why);
        expect(exponents_open(&made[turn], &system, &secret, &on->why), &on->why);
        matrices_close(&system.rows);
        for (size_t i = 0; i < TERMS; i++)
            wires[i] *= APART;
    }
    for (size_t i = 0; i < SIDES * WIRES; i++)
        CHECK(scalar_equal(&made[0].columns[i % SIDES][i / SIDES],
                           &made[1].columns[i % SIDES][i / SIDES * APART]));
    memory_close(made[0].memory);
    memory_close(made[1].memory);
}

static void expect_row(const constraint_system *system, const synthesis *made, size_t row) {
    for (row_side side = SIDE_A; side < SIDES; side++) {
        const matrix *of = &system->rows.of[side];
        const scalar_field *field = &system->curve->scalars;
        scalar sum = {{0}}, part;
        for (size_t i = of->starts[row]; i < of->starts[row + 1]; i++) {
            scalar_mul(field, &part, &system->rows.coefficients[of->terms[i].coefficient],
                       &made->assignment[of->terms[i].wire]);
            scalar_add(field, &sum, &sum, &part);
        }
        CHECK(scalar_equal(&sum, &made->sides[side][row]));
    }
}

// A netlist of more than one share, on threads that really overlap, gives what it does on one.
void share_netlist(subject *on, rng *generator) {
    const cpu_curve *curve = cpu_curve_of(on->curve);
    uint8_t message[9 * 64];
    net_wire digest[COMPRESS_STATE_BITS];
    reason *why = &on->why;
    netlist *net;
    for (size_t i = 0; i < sizeof message; i++)
        message[i] = (uint8_t)rng_next(generator);
    expect(sha256_netlist(&net, digest, &curve->scalars, sizeof message, &system_allocator, why),
           why);
    scalar *values = junk(netlist_size_of(net)->values, sizeof *values);
    sha256_values(values, &curve->scalars, message, sizeof message);
    const circuit wanted = netlist_circuit(net, values);
    synthesis_report reports[2];
    constraint_system system;
    void *plan;
    threads_pretend(4, false);
    expect(compiled_table.compile(&plan, &wanted, &system_allocator, why), why);
    for (uint16_t i = 0; i < 2; i++)
        expect(compiled_table.synthesize(
                   plan, &reports[i], &wanted,
                   &(builder_options){&system_allocator, .threads = i ? 4 : 1}, why),
               why);
    compiled_table.discard(plan, &system_allocator);
    expect(ref_synthesis_compare(&reports[1].made, &reports[0].made, why), why);
    expect(system_of_netlist(&system, curve, net, why), why);
    for (size_t row = 0; row < reports[0].made.rows; row += 1 + rng_below(generator, 128))
        expect_row(&system, &reports[0].made, row);
    matrices_close(&system.rows);
    for (size_t i = 0; i < 2; i++)
        synthesis_free(&reports[i].made, &system_allocator);
    free(values);
    netlist_close(net);
}
