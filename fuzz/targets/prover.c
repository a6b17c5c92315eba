// The prover's stages and small whole proofs, on the CPU with each set of instructions and through
// the CUDA kernels' steps on the emulator. The oracles in GMP judge them. A user's MSM
// or NTT may take their place.
//
// Input format 1: the subject and cores, curve and processor, then the subject's own. corpus/prover
// depends on it.
#include <stdlib.h>

#include "generate/elements.h"
#include "generate/processors.h"
#include "library/library.h"
#include "ref/groth16.h"
#include "ref/lc/random_circuit.h"
#include "ref/lc/random_netlist.h"
#include "ref/msm.h"
#include "ref/ntt.h"
#include "ref/quotient.h"
#include "ref/rates.h"

enum { ITEMS_MAX = 64, LOG_MAX = 7, SMALL_MAX = 7, WINDOW_MAX = 8 };

// A user's library need not support everything, but must run something.
static bool was_run(subject *on, status outcome) {
    enum { TRIES_MAX = 200 };
    static size_t refusals, runs;
    if (!given_library() || outcome != STATUS_UNAVAILABLE) {
        expect(outcome, &on->why);
        runs++;
        return true;
    }
    trace("skipped: %s", on->why.text);
    if (runs == 0 && ++refusals == TRIES_MAX)
        require_to_start(outcome, &on->why);
    return false;
}

static void choose_values(subject *on, const ref_field *field, void *values, size_t count) {
    for (size_t i = 0; i < count * field->degree; i++) {
        uint64_t *limbs = (uint64_t *)values + i * field->limbs;
        choose_limbs(&on->input, field, limbs);
        trace("  %s", limbs_text(limbs, field->limbs));
    }
}

static void fuzz_products(subject *on) {
    enum { CHAINS_MAX = 10 };
    field_id id = (field_id)choose(&on->input, FIELD_COUNT);
    const ref_field *field = ref_field_of(on->curve, id);
    const rate_table *table = on->stages->products[id];
    size_t count = 1 + choose(&on->input, CHAINS_MAX);
    any_point inputs[CHAINS_MAX], got[CHAINS_MAX], expected[CHAINS_MAX];
    trace("%zu chains of products in field %d; their values, then their factors:", count, id);
    choose_values(on, field, inputs, 2 * count);
    ref_products_expect(field, expected, inputs, count);
    void *plan;
    expect(table->open(&plan, inputs, count, false, &on->why), &on->why);
    expect(table->run(plan, &(readings){0}, &on->why), &on->why);
    expect(table->read(plan, got, &on->why), &on->why);
    table->close(plan);
    expect_bytes(on, got, expected, count * ref_element_bytes(field));
}

static void fuzz_ntt(subject *on) {
    const ref_field *field = &on->oracle->scalars;
    unsigned log_n = (unsigned)choose(&on->input, LOG_MAX + 1);
    ntt_kind kind = (ntt_kind)choose(&on->input, NTT_KINDS);
    scalar vector[1 << LOG_MAX];
    trace("an NTT of kind %d, over 2^%u values:", kind, log_n);
    choose_values(on, field, vector, (size_t)1 << log_n);
    was_run(on, ref_ntt_check_table(field, on->stages->ntt, vector, log_n, kind, 1, &on->why));
}

static void fuzz_quotient(subject *on) {
    const ref_field *field = &on->oracle->scalars;
    unsigned log_n = (unsigned)choose(&on->input, LOG_MAX + 1);
    size_t size = (size_t)1 << log_n, rows = choose(&on->input, size + 1);
    scalar a[1 << LOG_MAX], b[1 << LOG_MAX], c[1 << LOG_MAX], h[1 << LOG_MAX];
    row_values values = {{a, b, c}, rows, a + rows, choose(&on->input, size - rows + 1)};
    trace("a quotient over 2^%u, of %zu rows and %zu inputs; a, the inputs, then b:", log_n, rows,
          values.input_count);
    choose_values(on, field, a, rows + values.input_count);
    choose_values(on, field, b, rows);
    ref_complete_rows(field, c, a, b, rows);
    for (quotient_form form = 0; form < QUOTIENT_FORMS; form++) {
        void *plan;
        expect(
            on->stages->quotient->open(&plan, log_n, &(quotient_options){.form = form}, &on->why),
            &on->why);
        expect(ref_quotient_check_plan(field, on->stages->quotient, plan, h, &values, form, log_n,
                                       1, &on->why),
               &on->why);
        on->stages->quotient->close(plan);
    }
}

static void fuzz_msm(subject *on) {
    group_id id = (group_id)choose(&on->input, GROUP_COUNT);
    const ref_group *group = &on->oracle->groups[id];
    const msm_table *table = on->stages->msm[id];
    int window = MSM_WINDOW_MIN + (int)choose(&on->input, WINDOW_MAX - MSM_WINDOW_MIN + 1);
    msm_options options = choose_msm_options(&on->input, id, window);
    size_t bytes = ref_point_bytes(group), count = 0;
    any_point points[ITEMS_MAX];
    scalar scalars[ITEMS_MAX];
    long multiples[ITEMS_MAX];
    for (; on->input.left > 0 && count < ITEMS_MAX; count++) {
        multiples[count] = (long)choose(&on->input, 2 * SMALL_MAX + 1) - SMALL_MAX;
        memcpy((char *)points + count * bytes, small_point(on->curve, id, multiples[count]), bytes);
        choose_limbs(&on->input, group->scalars, scalars[count].limbs);
        trace("  %ld G times %s", multiples[count], limbs_text(scalars[count].limbs, 4));
    }
    void *plan;
    if (!was_run(on, table->open(&plan, points, count, &options, &on->why)))
        return;
    expect(
        ref_msm_check_plan(group, table, plan, options.split, multiples, scalars, count, &on->why),
        &on->why);
    table->close(plan);
}

static void fuzz_proof(subject *on) {
    enum { SIZE_MAX_CHOSEN = 16, LONG_LIST_MAX = 100 };
    const cpu_curve *curve = cpu_curve_of(on->curve);
    circuit_size size = {.rows = choose(&on->input, SIZE_MAX_CHOSEN)};
    size.variables = 1 + choose(&on->input, SIZE_MAX_CHOSEN);
    size.inputs = 1 + choose(&on->input, size.variables);
    size.bit_percent = (uint32_t)choose(&on->input, 101);
    size.long_list = choose(&on->input, LONG_LIST_MAX);
    prover_options options = {.one_window = choose(&on->input, 2)};
    if (given_library()) {
        options.guests = guest_kernels_of(on->stages, &curve->stages);
        on->stages = &curve->stages;
    }
    uint64_t seed = choose(&on->input, 1 << 16);
    uint64_t room =
        choose(&on->input, 256); // if not 0, for a key image on a GPU that is short of memory
    trace("a proof of %zu rows, %zu wires and %zu inputs, %u%% bits, a list of %zu, seed %zu",
          size.rows, size.variables, size.inputs, size.bit_percent, size.long_list, (size_t)seed);
    rng generator = rng_stream(seed, 0);
    circuit system = ref_random_circuit(&on->oracle->scalars, &curve->scalars, &size, &generator);
    was_run(on, ref_prover_check_circuit(curve, on->stages, &options, &system, seed, &on->why));
    if (room > 0) {
        trace("and from a key image, with room %u", (unsigned)room);
        was_run(on, ref_prover_check_image(curve, on->stages, &options, &system,
                                           (uint8_t)(room - 1), seed, &on->why));
    }
    ref_random_circuit_free(&system);
    const uint64_t steps = choose(&on->input, RANDOM_STEPS_MAX + 1);
    if (steps > 0 && on->stages->device) {
        trace("and from the packed witness of %zu steps", (size_t)steps);
        options.streams = room == 0;
        was_run(on, ref_prover_check_netlist(curve, on->stages, &options, steps,
                                             (uint8_t)(room - 1), seed, &on->why));
    }
}

typedef void fuzzer(subject *on);

// Those for the library's NTT and MSM are where they are for ours.
static fuzzer *fuzzers[] = {fuzz_products, fuzz_ntt, fuzz_quotient, fuzz_msm};
static stage_tables their_stages[CURVE_COUNT];

static status adopt(export_kind kind, reason *why) {
    const void *table;
    status outcome = library_find(&table, given_library(), kind, why);
    if (outcome == STATUS_OK && library_uses_gpu(table, kind) && !getenv("ASSAY_FUZZ_CUDA"))
        return FAIL(why, STATUS_BAD_INPUT, "%s runs on a GPU, so it needs --device cuda",
                    given_library());
    return outcome == STATUS_OK ? library_stages(their_stages, given_library(), kind, why)
                                : outcome;
}

__attribute__((constructor)) static void load_library(void) {
    if (!given_library())
        return;
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++)
        their_stages[curve] = cpu_curve_of(curve)->stages;
    reason why;
    status msm = adopt(EXPORT_MSM, &why);
    if (msm != STATUS_UNAVAILABLE)
        require_to_start(msm, &why);
    status ntt = adopt(EXPORT_NTT, &why);
    if (ntt != STATUS_UNAVAILABLE || msm != STATUS_OK)
        require_to_start(ntt, &why);
    fuzzers[0] = fuzzers[1] = ntt == STATUS_OK ? fuzz_ntt : fuzz_msm;
    fuzzers[2] = fuzzers[3] = msm == STATUS_OK ? fuzz_msm : fuzz_ntt;
}

static void run(choices input) {
    static const size_t cores[] = {1, 2, 3, 7};
    subject on = {input};
    uint64_t which = choose(&on.input, 256);
    size_t count = cores[which / COUNT_OF(fuzzers) % COUNT_OF(cores)];
    pretend_cores(count);
    trace("%zu cores", count);
    choose_processor(&on, given_library() ? their_stages : NULL);
    // A proof costs as much as a hundred of the others.
    (which == 'P' ? fuzz_proof : fuzzers[which % COUNT_OF(fuzzers)])(&on);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    return run_input(run, bytes, size);
}
