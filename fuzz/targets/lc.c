// Operation sequences on every container, with operands that alias and allocations that fail, and
// the gadgets alone and in SHA-256. The model judges the rows, and OpenSSL the hash.
//
// Input format 1: a header, the witness, then steps. corpus/lc depends on it.
#include "base/digest.h"
#include "generate/containers.h"
#include "generate/elements.h"
#include "generate/gadgets.h"
#include "ref/curve.h"
#include "ref/lc/random_netlist.h"
#include "ref/lc/script.h"

enum { STEPS_MAX = 200, VARIABLES_MAX = 128, REPEATS_MAX = 16, MESSAGE_BYTES_MAX = 55 };
enum { SEEDED_SCRIPTS = 2, EARLY_ALLOCATIONS = 16 };

static script_step choose_step(choices *input, const ref_field *field, size_t variables) {
    static const char *const names[STEP_KINDS] = {"add term", "add",   "subtract", "add scaled",
                                                  "copy",     "clear", "enforce"};
    uint64_t head = choose(input, STEP_KINDS * SCRIPT_REGISTERS * 2);
    script_step step = {.kind = (uint8_t)(head % STEP_KINDS),
                        .target = head / STEP_KINDS % SCRIPT_REGISTERS};
    step.source =
        (uint32_t)choose(input, step.kind == STEP_ADD_TERM ? variables : SCRIPT_REGISTERS);
    if (step.kind == STEP_ADD_TERM || step.kind == STEP_ADD_SCALED)
        choose_limbs(input, field, step.value.limbs);
    if (head / STEP_KINDS / SCRIPT_REGISTERS)
        step.doublings = (uint16_t)choose(input, 300);
    trace("list %u: %s %u, by %s doubled %u times", step.target, names[step.kind], step.source,
          limbs_text(step.value.limbs, field->limbs), step.doublings);
    return step;
}

static status run_script(choices *input, const lc_table *table, curve_id curve, reason *why) {
    const ref_field *field = &ref_curve_of(curve)->scalars;
    const scalar_field *scalars = &cpu_curve_of(curve)->scalars;
    scalar witness[VARIABLES_MAX] = {scalars->one}, zeros[VARIABLES_MAX] = {scalars->one};
    script_step steps[STEPS_MAX + SCRIPT_REGISTERS];
    circuit wanted = {.kind = CIRCUIT_SCRIPT, .field = scalars, .witness = witness};
    wanted.variables = 1 + choose(input, VARIABLES_MAX);
    wanted.inputs = 1 + choose(input, wanted.variables);
    size_t failing = choose(input, 256), looped = choose(input, STEPS_MAX), count = 0;
    size_t repeats = 1 + choose(input, REPEATS_MAX), spelt = choose(input, wanted.variables);
    trace("%zu variables, %zu of them inputs; the first %zu steps run %zu times", wanted.variables,
          wanted.inputs, looped, repeats);
    for (size_t i = 1; i < wanted.variables; i++) {
        if (i <= spelt)
            choose_limbs(input, field, witness[i].limbs);
        else if (i % 3)
            witness[i] = scalars->one;
    }
    while (input->left > 0 && count < STEPS_MAX)
        steps[count++] = choose_step(input, field, wanted.variables);
    looped = looped < count ? looped : count;
    for (int target = 0; target < SCRIPT_REGISTERS; target++)
        steps[count++] = (script_step){.kind = STEP_ENFORCE, .target = (uint8_t)target};
    wanted.script = (step_script){steps, count, 0, looped, repeats};
    if (failing > 0) {
        trace("allocation %zu fails", failing - 1);
        status outcome = ref_lc_starve(table, &wanted, failing - 1, SIZE_MAX / 2, why);
        if (outcome != STATUS_OK || failing <= EARLY_ALLOCATIONS)
            return outcome;
        // Most of the places that allocate do so only once, at the start.
        trace("then allocation %zu fails", failing % EARLY_ALLOCATIONS);
        return ref_lc_starve(table, &wanted, failing % EARLY_ALLOCATIONS, SIZE_MAX / 2, why);
    }
    circuit shape = wanted;
    shape.witness = zeros;
    return ref_lc_compare(table, &wanted, &shape, why);
}

static status run_sha256(choices *input, const lc_table *table, curve_id curve, reason *why) {
    static const uint8_t zeros[MESSAGE_BYTES_MAX];
    circuit wanted = {.kind = CIRCUIT_SHA256,
                      .field = &cpu_curve_of(curve)->scalars,
                      .message = input->bytes,
                      .message_bytes = input->left % (MESSAGE_BYTES_MAX + 1)};
    trace("SHA-256 of %zu bytes", wanted.message_bytes);
    circuit shape = wanted;
    shape.message = zeros;
    synthesis expected = ref_lc_synthesize(&wanted);
    status outcome = ref_sha256_check(&ref_curve_of(curve)->scalars, &wanted, &expected, why);
    if (outcome == STATUS_OK)
        outcome = ref_lc_matches(table, &wanted, &shape, &expected, &system_allocator, why);
    synthesis_free(&expected, &system_allocator);
    return outcome;
}

static status run_netlist(const lc_table *table, curve_id curve, uint64_t seed, reason *why) {
    rng generator = rng_stream(seed, 0);
    const size_t steps = rng_below(&generator, RANDOM_STEPS_MAX + 1);
    trace("then a netlist of %zu steps", steps);
    scalar values[RANDOM_VALUES_MAX];
    netlist *shape;
    if (ref_random_netlist(&shape, values, &cpu_curve_of(curve)->scalars, steps, true, &generator,
                           why) != STATUS_OK)
        return STATUS_NO_MEMORY;
    const circuit wanted = netlist_circuit(shape, values);
    status outcome = ref_lc_compare(table, &wanted, &wanted, why);
    netlist_close(shape);
    // From a library that is older than netlists.
    return outcome == STATUS_UNAVAILABLE ? STATUS_OK : outcome;
}

// Before main, so that the first input takes no path of its own.
__attribute__((constructor)) static void prepare(void) {
    ref_curve_of(CURVE_BN254);
    use_given_container();
}

static void run(choices input) {
    uint64_t seed = digest_bytes(DIGEST_START, input.bytes, input.left);
    const lc_table *table = choose_container(&input);
    curve_id curve = (curve_id)choose_entry(&input, LIST_CURVES, CURVE_COUNT);
    trace("the curve is %s", cpu_curve_of(curve)->name);
    // A hash costs as much as a thousand scripts.
    bool hashes = choose(&input, 256) == 'H';
    // The same bytes choose for both, so that the steps keep their places.
    if (!given_library())
        fuzz_gadgets(input, curve);
    reason why;
    expect((hashes ? run_sha256 : run_script)(&input, table, curve, &why), &why);
    // Coverage cannot steer toward a sum that cancels or meets a limit, so the gate's generator,
    // which leans toward those, gets a turn too.
    trace("then the gate's scripts for the seed %zu", (size_t)seed);
    expect(ref_lc_check_scripts(table, &ref_curve_of(curve)->scalars, &cpu_curve_of(curve)->scalars,
                                seed, SEEDED_SCRIPTS, false, &why),
           &why);
    if (seed % 8 == 0)
        expect(run_netlist(table, curve, seed, &why), &why);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    return run_input(run, bytes, size);
}
