// Circuits are compiled and synthesised, and the outputs grow to the sizes that take huge pages.
#include "circuit/containers.h"
#include "circuit/netlist/hash_circuits.h"
#include "curves/curves.h"
#include "field/scalar_math.h"
#include "filecoin/shape.h"
#include "generate/containers.h"
#include "ref/lc/random_circuit.h"
#include "ref/lc/script.h"
#include "targets/failures/scenes.h"

typedef struct {
    const ref_field *field;
    const lc_table *table;
    circuit wanted;
    synthesis model; // unless it is a SHA-256
    size_t hashes;
    netlist *net;
} job;

static void check_counts(const job *work, const synthesis_report *report,
                         const list_histogram *histogram) {
    size_t lists = 0;
    for (size_t i = 0; i < HISTOGRAM_BINS; i++)
        lists += histogram->by_length[i];
    CHECK(lists == histogram->lists && histogram->spilled <= lists);
    CHECK(report->allocations <= report->allocated_bytes &&
          !report->allocations == !report->allocated_bytes);
    // Every list that `vec` has filled is on the heap.
    if (work->table == &vec_in_place && work->wanted.kind == CIRCUIT_NETLIST)
        CHECK(lists >= report->made.rows && report->allocations >= lists);
}

static status synthesise_once(void *opaque, reason *why) {
    job *work = opaque;
    const lc_table *table = work->table;
    list_histogram histogram = {0};
    const builder_options options = {&system_allocator, .histogram = &histogram};
    synthesis_report report;
    void *plan = NULL;
    status outcome = table->compile
                         ? EXPOSED(table->compile(&plan, &work->wanted, &system_allocator, why))
                         : STATUS_OK;
    if (outcome != STATUS_OK)
        return outcome;
    outcome = EXPOSED(table->synthesize(plan, &report, &work->wanted, &options, why));
    if (plan)
        table->discard(plan, &system_allocator);
    if (outcome != STATUS_OK)
        return outcome;
    expect(work->wanted.kind == CIRCUIT_SHA256
               ? ref_sha256_check(work->field, &work->wanted, &report.made, why)
               : ref_synthesis_compare(&report.made, &work->model, why),
           why);
    check_counts(work, &report, &histogram);
    synthesis_free(&report.made, &system_allocator);
    return STATUS_OK;
}

static status make_chain(void *opaque, reason *why) {
    job *work = opaque;
    netlist_close(work->net);
    work->net = NULL;
    return EXPOSED(poseidon_netlist(&work->net, filecoin_hash(HASH_OF_2), work->hashes, why));
}

void synthesise(subject *on, rng *generator) {
    enum { OF_ROWS, OF_POSEIDON, OF_SHA256, KINDS };
    const uint64_t kind = choose(&on->input, KINDS);
    const curve_id curve = kind == OF_POSEIDON ? CURVE_BLS12_381 : on->curve;
    const scalar_field *field = &cpu_curve_of(curve)->scalars;
    job work = {&ref_curve_of(curve)->scalars, choose_container(&on->input)};
    uint8_t message[64];
    scalar values[5] = {field->one};
    if (kind == OF_ROWS) {
        work.wanted =
            ref_random_circuit(work.field, field, &(circuit_size){9, 9, 2, 50, 40}, generator);
    } else if (kind == OF_POSEIDON) {
        work.hashes = 1 + choose(&on->input, COUNT_OF(values) - 2);
        expect(sweep(&on->input, make_chain, &work, &on->why), &on->why);
        CHECK(netlist_size_of(work.net)->values == work.hashes + 2);
        for (size_t i = 1; i < COUNT_OF(values); i++)
            values[i] = scalar_draw(field, generator);
        work.wanted = netlist_circuit(work.net, values);
    } else {
        // The others allocate for each row, which is too often to sweep.
        work.table = &compiled_table;
        work.wanted = (circuit){CIRCUIT_SHA256, field, message, choose(&on->input, sizeof message)};
        ref_sha256_message(message, sizeof message);
    }
    if (kind != OF_SHA256)
        work.model = ref_lc_synthesize(&work.wanted);
    expect(sweep(&on->input, synthesise_once, &work, &on->why), &on->why);
    synthesis_free(&work.model, &system_allocator);
    netlist_close(work.net);
    if (kind == OF_ROWS)
        ref_random_circuit_free(&work.wanted);
}

typedef struct {
    const scalar_field *field;
    size_t count;
    builder_options options;
} growth;

static status fill(builder *work, const growth *wanted, reason *why) {
    builder_open(work, wanted->field, 1, false, &wanted->options);
    for (size_t i = 1; i < wanted->count && !work->failed; i++) {
        const size_t room = work->variable_capacity;
        builder_add_variable(work, &(scalar){{i}});
        // It grows by the factor that it was given, until that would go beyond 2^22.
        CHECK(work->variable_capacity == room ||
              (i == room &&
               work->variable_capacity == min_size(room * wanted->options.growth, 1 << 22)));
    }
    builder_close(work);
    return work->failed ? FAIL(why, STATUS_NO_MEMORY, "no room for the variables") : STATUS_OK;
}

static status grow(void *opaque, reason *why) {
    const growth *wanted = opaque;
    builder work;
    const status outcome = EXPOSED(fill(&work, wanted, why));
    CHECK(outcome != STATUS_OK || work.out.variables == wanted->count);
    for (size_t i = 1; i < work.out.variables; i++)
        CHECK(work.out.assignment[i].limbs[0] == i);
    synthesis_free(&work.out, &system_allocator);
    return outcome;
}

void grow_outputs(subject *on, rng *generator) {
    growth wanted = {&cpu_curve_of(on->curve)->scalars,
                     ((size_t)1 << choose(&on->input, 21)) + rng_below(generator, 3) + 1,
                     {&system_allocator}};
    wanted.options.variables = (size_t)1 << choose(&on->input, 21);
    wanted.options.growth = (uint8_t)(GROWTH_MIN << choose(&on->input, 5));
    wanted.options.small_pages = choose(&on->input, 2);
    trace("%zu variables, from room for %zu", wanted.count, wanted.options.variables);
    expect(sweep(&on->input, grow, &wanted, &on->why), &on->why);
}
