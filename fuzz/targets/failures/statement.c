#include "targets/failures/statement.h"

#include <stdlib.h>

#include "curves/curves.h"
#include "ref/lc/random_circuit.h"
#include "ref/lc/script.h"

statement statement_choose(subject *on, rng *generator) {
    statement claim = {cpu_curve_of(on->curve)};
    circuit_size size = {.rows = choose(&on->input, 12), .bit_percent = 50};
    size.variables = 1 + choose(&on->input, STATEMENT_WIRES_MAX);
    size.inputs = 1 + choose(&on->input, 256) % min_size(size.variables, 3);
    trace("%zu rows, %zu wires and %zu inputs", size.rows, size.variables, size.inputs);
    claim.system =
        ref_random_circuit(&on->oracle->scalars, &claim.curve->scalars, &size, generator);
    claim.model = ref_lc_synthesize(&claim.system);
    ref_plain_copy(&on->oracle->scalars, claim.plain, claim.system.witness, size.variables);
    claim.secret = trapdoor_of(&claim.curve->scalars, rng_next(generator));
    expect(setup_file(&claim.zkey, claim.curve, "it", &claim.system, &claim.secret, &on->why),
           &on->why);
    return claim;
}

void statement_free(statement *claim) {
    free((void *)claim->zkey.at);
    synthesis_free(&claim->model, &system_allocator);
    ref_random_circuit_free(&claim->system);
}

double expect_reading(const readings *list, const char *name, bool wanted) {
    double value = 0;
    for (size_t i = 0; i < list->count; i++)
        value += strcmp(list->items[i].name, name) == 0 ? list->items[i].value : 0;
    if (wanted ? value <= 0 : value != 0)
        fault("the reading %s is %g", name, value);
    return value;
}

void expect_proving_phases(const readings *phases, bool with_g2, double most_ns) {
    static const char *const names[] = {"witness", "quotient", "msm_h", "msm_a", "msm_b1", "msm_c"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        expect_reading(phases, names[i], true);
    expect_reading(phases, "msm_b2", with_g2);
    for (size_t i = 0; i < phases->count; i++)
        CHECK(phases->items[i].value >= 0 && phases->items[i].value <= most_ns);
}
