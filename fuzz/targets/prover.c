// The prover's stages and small whole proofs, on the CPU with each set of instructions and through
// the CUDA kernels' steps on the emulator. The oracles in GMP judge them.
//
// Input format 1: the subject, curve and processor, then the subject's own. corpus/prover depends
// on it.
#include "base/isa.h"
#include "base/threads.h"
#include "cuda/module.h"
#include "ref/groth16.h"
#include "ref/msm.h"
#include "ref/ntt.h"
#include "ref/quotient.h"
#include "ref/random_circuit.h"
#include "ref/rates.h"
#include "support/elements.h"
#include "support/target.h"

enum { ITEMS_MAX = 64, LOG_MAX = 7, MULTIPLE_MAX = 7, MULTIPLES = 2 * MULTIPLE_MAX + 1 };
enum { WINDOW_MAX = 8 };

typedef struct {
    choices input;
    curve_id curve;
    const ref_curve *oracle;
    const stage_tables *stages;
    reason why;
} subject;

// From -7 to 7 times the generator: sums of these keep meeting and cancelling.
static any_point small_points[CURVE_COUNT][GROUP_COUNT][MULTIPLES];

// Before main, so that the first input takes no path of its own. Threads would vary the paths too.
__attribute__((constructor)) static void prepare(void) {
    threads_cap(1);
    assay_cuda_module();
    mpz_t multiple;
    mpz_init(multiple);
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++) {
        for (group_id group = 0; group < GROUP_COUNT; group++) {
            for (long k = 0; k < MULTIPLES; k++) {
                mpz_set_si(multiple, k - MULTIPLE_MAX);
                ref_multiple_store(&ref_curve_of(curve)->groups[group],
                                   &small_points[curve][group][k], multiple);
            }
        }
    }
    mpz_clear(multiple);
}

static void choose_values(subject *on, const ref_field *field, void *values, size_t count) {
    for (size_t i = 0; i < count * field->degree; i++) {
        uint64_t *limbs = (uint64_t *)values + i * field->limbs;
        choose_limbs(&on->input, field, limbs);
        trace("  %s", limbs_text(limbs, field->limbs));
    }
}

static void expect_bytes(subject *on, const void *got, const void *expected, size_t bytes) {
    if (memcmp(got, expected, bytes) != 0)
        expect(FAIL(&on->why, STATUS_FAULT, "the result is not GMP's"), &on->why);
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
    expect(ref_ntt_check_table(field, on->stages->ntt, vector, log_n, kind, 1, &on->why), &on->why);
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
    void *plan;
    expect(on->stages->quotient->open(&plan, log_n, NULL, &on->why), &on->why);
    expect(
        ref_quotient_check_plan(field, on->stages->quotient, plan, h, &values, log_n, 1, &on->why),
        &on->why);
    on->stages->quotient->close(plan);
}

static void fuzz_msm(subject *on) {
    group_id id = (group_id)choose(&on->input, GROUP_COUNT);
    const ref_group *group = &on->oracle->groups[id];
    const msm_table *table = on->stages->msm[id];
    msm_options options = {.memory_mib = MSM_AUTO};
    options.window = MSM_WINDOW_MIN + (int)choose(&on->input, WINDOW_MAX - MSM_WINDOW_MIN + 1);
    options.tables = (int)choose(&on->input, 2);
    options.affine_rounds = (int)choose(&on->input, MSM_AFFINE_ROUNDS_MAX + 2) - 1;
    options.split = choose(&on->input, 2);
    trace("an MSM in G%d: window %d, tables %d, affine rounds %d, split %d", id + 1, options.window,
          options.tables, options.affine_rounds, options.split);
    size_t bytes = ref_point_bytes(group), count = 0;
    any_point points[ITEMS_MAX];
    scalar scalars[ITEMS_MAX];
    long multiples[ITEMS_MAX];
    for (; on->input.left > 0 && count < ITEMS_MAX; count++) {
        size_t pick = choose(&on->input, MULTIPLES);
        multiples[count] = (long)pick - MULTIPLE_MAX;
        memcpy((char *)points + count * bytes, &small_points[on->curve][id][pick], bytes);
        choose_limbs(&on->input, group->scalars, scalars[count].limbs);
        trace("  %ld G times %s", multiples[count], limbs_text(scalars[count].limbs, 4));
    }
    void *plan;
    expect(table->open(&plan, points, count, &options, &on->why), &on->why);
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
    uint64_t seed = choose(&on->input, 1 << 16);
    trace("a proof of %zu rows, %zu wires and %zu inputs, %u%% bits, a list of %zu, seed %zu",
          size.rows, size.variables, size.inputs, size.bit_percent, size.long_list, (size_t)seed);
    rng generator = rng_stream(seed, 0);
    circuit system = ref_random_circuit(&on->oracle->scalars, &curve->scalars, &size, &generator);
    expect(ref_prover_check_circuit(curve, on->stages, &options, &system, seed, &on->why),
           &on->why);
    ref_random_circuit_free(&system);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    static void (*const stages[])(subject *) = {fuzz_products, fuzz_ntt, fuzz_quotient, fuzz_msm};
    subject on = {{bytes, size}};
    uint64_t which = choose(&on.input, 256);
    on.curve = (curve_id)choose(&on.input, CURVE_COUNT);
    on.oracle = ref_curve_of(on.curve);
    // Instructions that this processor lacks give way to the best that it has.
    cpu_isa isa = (cpu_isa)choose(&on.input, ISA_COUNT + 1);
    isa_in_use = isa < isa_best() ? isa : isa_best();
    on.stages =
        isa == ISA_COUNT ? &assay_cuda_module()->curves[on.curve] : &cpu_curve_of(on.curve)->stages;
    trace("%s, with %s", on.oracle->name, isa == ISA_COUNT ? "CUDA's steps" : isa_name(isa_in_use));
    // A proof costs as much as a hundred of the others.
    (which == 'P' ? fuzz_proof : stages[which % COUNT_OF(stages)])(&on);
    return 0;
}
