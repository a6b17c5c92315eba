// A random netlist gets a key image, and a pipeline proves it: on cards from its packed witness.
#include "groth16/pipeline.h"

#include <stdlib.h>

#include "circuit/containers.h"
#include "curves/curves.h"
#include "groth16/keygen/key_image.h"
#include "ref/lc/random_netlist.h"
#include "ref/lc/script.h"
#include "targets/failures/statement.h"

enum { PROOFS = 3 };

typedef struct {
    subject *on;
    const cpu_curve *curve;
    rng generator;
    size_t steps;
    netlist *net;
    scalar values[RANDOM_VALUES_MAX];
    trapdoor secret;
    char *image;
    proving_key key;
    pipeline_options options;
    blinding hiding[PROOFS];
    proof expected[PROOFS];
} job;

static status make_netlist(void *opaque, reason *why) {
    job *work = opaque;
    rng generator = work->generator;
    netlist_close(work->net);
    work->net = NULL;
    return EXPOSED(ref_random_netlist(&work->net, work->values, &work->curve->scalars, work->steps,
                                      false, &generator, why));
}

static void check_foresight(const key_size *foreseen, const key_size *size,
                            const constraint_system *system, const key_exponents *exponents) {
    const matrices *rows = &system->rows;
    CHECK(foreseen->log_n == size->log_n && foreseen->variables == size->variables &&
          foreseen->inputs == size->inputs && foreseen->rows.rows == rows->size.rows);
    // A wire that no row uses has no point in C.
    CHECK(memcmp(foreseen->points, size->points, QUERY_C * sizeof *size->points) == 0 &&
          foreseen->points[QUERY_C] == size->variables - size->inputs);
    CHECK(memcmp(foreseen->rows.terms, rows->size.terms, sizeof rows->size.terms) == 0);
    CHECK(foreseen->rows.coefficients >= rows->size.coefficients);
    CHECK(matrices_bytes(&rows->size) / 1024 -
              (rows->memory.bytes + rows->size.coefficients * sizeof(scalar)) / 1024 <=
          1);
    CHECK(exponents_bytes(size->variables, size->log_n) == exponents->memory.bytes);
}

static status make_image(void *opaque, reason *why) {
    job *work = opaque;
    constraint_system system = {0};
    key_exponents exponents = {0};
    key_size foreseen;
    status outcome = EXPOSED(system_size_of_netlist(&foreseen, work->curve, work->net, why));
    if (outcome == STATUS_OK)
        outcome = EXPOSED(system_of_netlist(&system, work->curve, work->net, why));
    if (outcome == STATUS_OK)
        outcome = EXPOSED(exponents_open(&exponents, &system, &work->secret, why));
    if (outcome == STATUS_OK) {
        const key_size size = key_image_size(&system, &exponents);
        check_foresight(&foreseen, &size, &system, &exponents);
        free(work->image);
        CHECK(work->image = aligned_alloc(64, align_up(key_image_bytes(&size), 64)));
        outcome = EXPOSED(key_image_write(work->image, &size, &system, &exponents, &work->secret,
                                          work->on->stages->device, why));
    }
    memory_close(exponents.memory);
    matrices_close(&system.rows);
    return outcome;
}

static void check_report(const job *work, pipeline *opened, const pipeline_times *times,
                         const readings *phases, double ns) {
    const pipeline_options *options = &work->options;
    readings facts = {0};
    pipeline_describe(opened, &facts);
    expect_reading(&facts, "window", true);
    expect_reading(&facts, "card_mib", work->on->stages->device);
    expect_proving_phases(phases, !options->parallel_g2, PROOFS * ns);
    expect_reading(phases, "synthesis", true);
    expect_reading(phases, "assemble", true);
    expect_reading(phases, "free", true);
    expect_reading(phases, "g2_on_cpu", options->parallel_g2);
    expect_reading(phases, "pin", options->pin);
    expect_reading(phases, "unpin", options->pin);
    CHECK(0 < times->latency && times->latency <= times->wall && times->wall <= ns);
    // Each proof's sum for H keeps its card busy.
    CHECK(times->idle > 0 &&
          times->idle <= times->wall - expect_reading(phases, "msm_h", true) /
                                           (double)card_list_size(&options->cards));
}

static status prove(void *opaque, reason *why) {
    job *work = opaque;
    const circuit one = netlist_circuit(work->net, work->values), all[PROOFS] = {one, one, one};
    pipeline *opened;
    pipeline_times times;
    readings phases = {0};
    proof made[PROOFS];
    status outcome = EXPOSED(pipeline_open(&opened, &work->key, work->on->stages, &one,
                                           netlist_size_of(work->net)->rows, &work->options, why));
    if (outcome != STATUS_OK)
        return outcome;
    const uint64_t start = clock_wall_ns();
    outcome = EXPOSED(pipeline_run(opened, made, all, work->hiding, PROOFS, &times, &phases, why));
    if (outcome == STATUS_OK) {
        check_report(work, opened, &times, &phases, (double)(clock_wall_ns() - start));
        for (size_t i = 0; i < PROOFS; i++)
            expect(ref_proof_compare(&made[i], &work->expected[i], why), why);
    }
    pipeline_close(opened);
    return outcome;
}

void prove_netlist(subject *on, rng *generator) {
    job work = {on, cpu_curve_of(on->curve), *generator, 1 + choose(&on->input, 6)};
    const uint64_t bits = choose(&on->input, 256);
    const bool on_cards = on->stages->device;
    trace("%zu steps, with the switches %#x", work.steps, (unsigned)bits);
    work.secret = trapdoor_of(&work.curve->scalars, rng_next(generator));
    expect(sweep(&on->input, make_netlist, &work, &on->why), &on->why);
    expect(sweep(&on->input, make_image, &work, &on->why), &on->why);
    work.key = key_image_view(work.image, cpu_curves);
    work.key.rows = (matrices){0};
    work.options = (pipeline_options){&compiled_table,
                                      1 + (bits & 1),
                                      .parallel_g2 = bits & 2,
                                      .pin = bits & 4 && on_cards,
                                      .overlap = bits & 8,
                                      .proving = {.circuit = on_cards ? work.net : NULL},
                                      .cards = {bits & 16 && on_cards ? 2 : 0, {3, 1}}};
    const circuit wanted = netlist_circuit(work.net, work.values);
    synthesis model = ref_lc_synthesize(&wanted);
    for (size_t i = 0; i < PROOFS; i++) {
        work.hiding[i] = blinding_of(&work.curve->scalars, i);
        work.expected[i] = ref_proof_expect(&work.key, &work.secret, &model, &work.hiding[i]);
    }
    synthesis_free(&model, &system_allocator);
    expect(sweep(&on->input, prove, &work, &on->why), &on->why);
    free(work.image);
    netlist_close(work.net);
}
