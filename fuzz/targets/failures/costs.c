// What a container says that it allocated, beside what its allocator saw.
#include <stdlib.h>

#include "circuit/netlist/hash_circuits.h"
#include "field/scalar_math.h"
#include "filecoin/shape.h"
#include "generate/containers.h"
#include "ref/lc/random_script.h"
#include "targets/failures/scenes.h"

typedef struct {
    size_t calls, bytes;
} tally;

static tally seen;

static void *seen_realloc(void *block, size_t size) {
    seen = (tally){seen.calls + 1, seen.bytes + size};
    return realloc(block, size);
}

static void *seen_malloc(size_t size) {
    return seen_realloc(NULL, size);
}

static const allocator watched = {seen_malloc, free, calloc, seen_realloc, aligned_alloc};

// What the outputs alone take, with room made for them at once.
static tally cost_of_outputs(const circuit *wanted, bool hinted, const builder_options *options) {
    synthesis_report report;
    builder work;
    reason why;
    seen = (tally){0};
    circuit_begin(&work, wanted, hinted, options);
    expect(circuit_finish(&work, &report, &why), &why);
    synthesis_free(&report.made, &watched);
    return seen;
}

// First with outputs that grow, and then with room for them.
static void count_costs(const lc_table *table, const circuit *wanted, reason *why) {
    list_histogram lists = {0};
    builder_options options = {&watched, .histogram = &lists, .small_pages = true};
    synthesis_report report;
    void *plan = NULL;
    seen = (tally){0};
    if (table->compile)
        expect(table->compile(&plan, wanted, &watched, why), why);
    for (int turn = 0; turn < 2; turn++) {
        seen = turn ? (tally){0} : seen;
        expect(table->synthesize(plan, &report, wanted, &options, why), why);
        FIGURES("a synthesis", seen.calls, seen.bytes, lists.spilled, lists.by_length[0],
                lists.by_length[1], lists.by_length[2], lists.by_length[3], lists.by_length[4]);
        options = (builder_options){&watched, report.made.variables, report.made.rows,
                                    .small_pages = true};
        synthesis_free(&report.made, &watched);
    }
    const tally rest = {seen.calls - report.allocations, seen.bytes - report.allocated_bytes},
                plain = cost_of_outputs(wanted, false, &options),
                hinted = cost_of_outputs(wanted, true, &options);
    CHECK(memcmp(&rest, &plain, sizeof rest) == 0 || memcmp(&rest, &hinted, sizeof rest) == 0);
    if (plan)
        table->discard(plan, &watched);
}

// Terms that cancel would cost a key and each proof.
static void expect_no_zero_terms(const circuit *wanted, reason *why) {
    circuit written;
    expect(rows_of_circuit(&written, wanted, why), why);
    for (size_t i = 0; i < written.rows.starts[SIDES * written.rows.rows]; i++)
        CHECK(!scalar_is_zero(&written.rows.coefficients[i]));
    rows_free(&written.rows);
}

static void count_poseidon(const lc_table *table, reason *why) {
    const scalar one = filecoin_field()->one, values[] = {one, one, one};
    netlist *net;
    expect(poseidon_netlist(&net, filecoin_hash(HASH_OF_2), 1, why), why);
    const circuit wanted = netlist_circuit(net, values);
    count_costs(table, &wanted, why);
    netlist_close(net);
}

void count_allocations(subject *on, rng *generator) {
    static script_room room;
    const lc_table *table = choose_container(&on->input);
    const scalar_field *field = &cpu_curve_of(on->curve)->scalars;
    reason *why = &on->why;
    for (size_t i = 0; i < 48; i++) {
        const circuit script = ref_random_script(&room, &on->oracle->scalars, field, generator);
        count_costs(table, &script, why);
        if (table->compile)
            expect_no_zero_terms(&script, why);
    }
    count_poseidon(table, why);
    if (choose(&on->input, 2))
        count_costs(table, &(circuit){CIRCUIT_SHA256, field, (const uint8_t *)"abc", 3}, why);
}
