// The prover as a whole, on up to 200 threads and with an allocation that may fail: a key is made
// and read, a pipeline proves, and the verifier and snarkjs's JSON take the result. The trapdoor
// gives the one right proof. Other inputs run a single stage at a larger size.
//
// Input format 1: the subject, curve, processor, cores, failing allocation and seed, then the
// subject's own. corpus/groth16 depends on it.
#include "ref/groth16.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "engine/abridge.h"
#include "generate/containers.h"
#include "generate/seeded/stages.h"
#include "groth16/circom/json.h"
#include "groth16/pipeline.h"
#include "groth16/verifier.h"
#include "inject/failing_malloc.h"
#include "inject/failing_stages.h"
#include "prover/loaded_key.h"
#include "ref/lc/random_circuit.h"
#include "ref/lc/script.h"

enum {
    SIZE_MOST = 24,
    LONG_LIST_MAX = 200,
    PROOFS_MAX = 3,
    INPUTS_MAX = 4,
    ABRIDGED_CORES_MAX = 7
};

typedef struct {
    circuit system;
    synthesis model;
    trapdoor secret;
    proving_key key;
    blinding hiding;
    proof expected;
} statement;

static void expect_status(subject *on, status got, status wanted, const char *what) {
    trace("%s", what);
    if (got != wanted)
        expect(FAIL(&on->why, STATUS_FAULT, "that gave status %d, not %d", got, wanted), &on->why);
}

static void prove_in_pipeline(subject *on, const statement *claim) {
    pipeline_options options = {.container = choose_container(&on->input)};
    uint64_t bits = choose(&on->input, 256);
    size_t count = 1 + choose(&on->input, PROOFS_MAX);
    options.batch = 1 + choose(&on->input, PROOFS_MAX);
    options.presize = bits & 1;
    options.parallel_g2 = bits & 2;
    const stage_tables *stages = bits & 128 ? failing_stages(on->stages) : on->stages;
    options.pin = bits & 4 && stages->pin;
    options.overlap = bits & 8;
    options.proving = (prover_options){0, bits & 16, bits & 32, bits & 64};
    trace("%zu proofs in batches of %zu, with the switches %#x", count, options.batch,
          (unsigned)bits);
    circuit circuits[PROOFS_MAX] = {claim->system, claim->system, claim->system};
    blinding hiding[PROOFS_MAX];
    for (size_t i = 0; i < count; i++)
        hiding[i] = blinding_of(claim->system.field, i);
    proof made[PROOFS_MAX];
    pipeline *work;
    if (!SURVIVES(pipeline_open(&work, &claim->key, stages, circuits, claim->model.rows, &options,
                                &on->why),
                  &on->why))
        return;
    if (!is_abridged() && SURVIVES(pipeline_run(work, made, circuits, hiding, count,
                                                &(pipeline_times){0}, &(readings){0}, &on->why),
                                   &on->why))
        for (size_t i = 0; i < count; i++) {
            proof expected =
                ref_proof_expect(&claim->key, &claim->secret, &claim->model, &hiding[i]);
            expect(ref_proof_compare(&made[i], &expected, &on->why), &on->why);
        }
    pipeline_close(work);
    CHECK(failing_stages_pinned() == 0);
}

static void prove_from_witness(subject *on, const statement *claim, const scalar *plain) {
    trace("a proof from the witness");
    prover *work;
    proof_sums sums;
    // The processor's own kernels stand as guests.
    const uint64_t guests = choose(&on->input, 2U << QUERIES);
    prover_options options = {.guests.ntt = guests >> QUERIES ? on->stages->ntt : NULL};
    for (query_id query = 0; query < QUERIES; query++)
        options.guests.sums[query] =
            guests >> query & 1 ? on->stages->msm[query_group(query)] : NULL;
    trace("with the guests %#x", (unsigned)guests);
    if (!SURVIVES(prover_open(&work, &claim->key, on->stages, &options, &on->why), &on->why))
        return;
    if (is_abridged()) {
        prover_close(work);
        return;
    }
    expect(prover_sum_witness(work, &sums, plain, &(readings){0}, &on->why), &on->why);
    readings facts = {0};
    prover_describe(work, &facts);
    CHECK(facts.count > 0);
    prover_close(work);
    proof made = proof_assemble(&claim->key, &sums, &claim->hiding);
    expect(ref_proof_compare(&made, &claim->expected, &on->why), &on->why);
}

static void verify_altered(subject *on, const statement *claim, scalar *publics) {
    static const char *const ways[] = {"as it is",
                                       "with A and B negated",
                                       "a point negated",
                                       "a point off the curve",
                                       "a point infinite",
                                       "a public value changed",
                                       "a public value left out"};
    const verifying_key *key = &claim->key.verifier;
    size_t count = key->inputs - 1, way = choose(&on->input, COUNT_OF(ways) - (count ? 0 : 2)),
           which = choose(&on->input, 3);
    proof given = claim->expected;
    any_point *point = (any_point *[]){&given.a, &given.b, &given.c}[which];
    proof strayed = given;
    if (!is_abridged() &&
        ref_add_stray_point(&on->oracle->groups[which == 1],
                            (any_point *[]){&strayed.a, &strayed.b, &strayed.c}[which]))
        expect_status(on, proof_verify(key, &strayed, publics, count, &on->why), STATUS_INVALID,
                      "a point outside its group");
    if (way == 1) {
        key->curve->groups[GROUP_G1].negate(&given.a);
        key->curve->groups[GROUP_G2].negate(&given.b);
    } else if (way == 2) {
        key->curve->groups[which == 1].negate(point);
    } else if (way == 3) {
        point->limbs[0] ^= 1;
    } else if (way == 4) {
        *point = (any_point){{0}};
    } else if (way == 5 && count > 0) {
        scalar *value = &publics[which % count];
        *value = (scalar){{value->limbs[0] ^ 1}};
    }
    expect_status(on, proof_verify(key, &given, publics, count - (way == 6), &on->why),
                  way <= 1 ? STATUS_OK : STATUS_INVALID, ways[way]);
}

static void check_altered_key(subject *on, statement *claim) {
    proving_key *key = &claim->key;
    const key_query *query = &key->queries[choose(&on->input, QUERIES)];
    void *points[] = {NULL,
                      &key->verifier.alpha1,
                      &key->verifier.delta2,
                      (char *)key->verifier.bases,
                      &key->beta1,
                      &key->delta1,
                      query->count ? (char *)query->points : NULL};
    size_t which = choose(&on->input, COUNT_OF(points));
    uint64_t *limbs = points[which];
    if (limbs)
        limbs[0] ^= 1;
    if (which == 1 && choose(&on->input, 2))
        key->verifier.alpha1 = (any_point){{0}};
    expect_status(on, proving_key_check(key, "the key", &on->why),
                  limbs ? STATUS_BAD_INPUT : STATUS_OK, "the key is checked, perhaps altered");
}

static void pass_key_through_json(subject *on, const verifying_key *key) {
    trace("the verification key is written and read");
    char *text = json_write_key(key);
    verifying_key read;
    CHECK(text);
    if (SURVIVES(json_read_key(&read, "its copy", (cursor){(uint8_t *)text, strlen(text)},
                               cpu_curves, &on->why),
                 &on->why)) {
        size_t bytes = key->curve->groups[GROUP_G1].point_bytes;
        CHECK(read.curve == key->curve && read.inputs == key->inputs && read.unsafe);
        expect_bytes(on, &read.delta2, &key->delta2, 2 * bytes);
        expect_bytes(on, read.bases, key->bases, key->inputs * bytes);
        free((void *)read.bases);
    }
    free(text);
}

static void use_key(subject *on, statement *claim, uint64_t use) {
    scalar plain[SIZE_MOST];
    ref_plain_copy(&on->oracle->scalars, plain, claim->system.witness, claim->system.variables);
    if (!is_abridged() && (use == 1 || use == 2))
        claim->expected =
            ref_proof_expect(&claim->key, &claim->secret, &claim->model, &claim->hiding);
    if (use == 0)
        prove_in_pipeline(on, claim);
    else if (use == 1)
        prove_from_witness(on, claim, plain);
    else if (use == 2)
        verify_altered(on, claim, plain + 1);
    else if (use == 3)
        check_altered_key(on, claim);
    else
        pass_key_through_json(on, &claim->key.verifier);
}

// As `assay prove` does. The rest of the input is tried as its --device.
static void prove_from_file(subject *on, const statement *claim, cursor file) {
    char text[64] = "", path[sizeof "/proc/self/fd/2147483647"];
    device_choice choice;
    for (size_t i = 0; i + 1 < sizeof text; i++)
        text[i] = (char)choose(&on->input, 256);
    if (device_choice_parse(&choice, text, &on->why) == STATUS_OK)
        CHECK(choice.cards.count <= CARDS_MAX && (choice.cards.count > 0) == !!strchr(text, ':'));
    else
        choice = (device_choice){DEVICE_CPU};
    proving_device device;
    const status opened = proving_device_open(&device, choice, "/dev/null", &on->why);
    CHECK((opened == STATUS_OK) == (choice.kind != DEVICE_CUDA));
    if (opened != STATUS_OK)
        return;
    trace("a proof from the key's file");
    const int descriptor = memfd_create("zkey", 0);
    CHECK(write(descriptor, file.at, file.left) == (ssize_t)file.left);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    scalar plain[SIZE_MOST];
    ref_plain_copy(&on->oracle->scalars, plain, claim->system.witness, claim->system.variables);
    loaded_key *key;
    proof made;
    expect(loaded_key_open(&key, path, &on->why), &on->why);
    expect(loaded_key_load(key, &device, &on->why), &on->why);
    expect(loaded_key_prove(key, &made, plain, "it", &on->why), &on->why);
    CHECK(ref_proof_holds(loaded_key_verifier(key), &made, plain + 1));
    loaded_key_close(key);
    close(descriptor);
}

static statement draw_statement(curve_id curve, const circuit_size *size, rng *generator) {
    const scalar_field *field = &cpu_curve_of(curve)->scalars;
    statement claim = {ref_random_circuit(&ref_curve_of(curve)->scalars, field, size, generator)};
    claim.model = ref_lc_synthesize(&claim.system);
    claim.secret = trapdoor_of(field, rng_next(generator));
    claim.hiding = blinding_of(field, rng_next(generator));
    return claim;
}

// Abridged inputs share these, since a key takes far longer to make than to read.
static struct stock {
    statement claim;
    cursor file;
} stocks[CURVE_COUNT];

static const struct stock *stock_of(curve_id curve) {
    static const circuit_size size = {.rows = 5, .variables = 6, .inputs = 2, .bit_percent = 50};
    struct stock *own = &stocks[curve];
    if (own->file.at)
        return own;
    rng generator = rng_stream(0, 0);
    statement *claim = &own->claim;
    *claim = draw_statement(curve, &size, &generator);
    circuit shape;
    reason why;
    expect(rows_of_circuit(&shape, &claim->system, &why), &why);
    expect(setup_file(&own->file, cpu_curve_of(curve), "it", &shape, &claim->secret, &why), &why);
    expect(zkey_read(&claim->key, "the key", own->file, cpu_curves, KEY_POINTS, &why), &why);
    claim->expected = ref_proof_expect(&claim->key, &claim->secret, &claim->model, &claim->hiding);
    zkey_free(&claim->key);
    rows_free(&shape.rows);
    return own;
}

// On a copy of the file, which a key points into and a use may alter. Provers are only opened.
static void use_stock_key(subject *on, uint64_t use, key_parts parts) {
    trace("the stock key stands in for it");
    const struct stock *given = stock_of(on->curve);
    statement claim = given->claim;
    uint8_t *copy = malloc(given->file.left);
    CHECK(copy);
    const cursor file = {memcpy(copy, given->file.at, given->file.left), given->file.left};
    if (SURVIVES(zkey_read(&claim.key, "the key", file, cpu_curves, parts, &on->why), &on->why)) {
        use_key(on, &claim, use);
        zkey_free(&claim.key);
    }
    free(copy);
}

static void fuzz_proof(subject *on, rng *generator) {
    static const key_parts parts[] = {KEY_POINTS, KEY_ROWS, KEY_VERIFIER, KEY_POINTS, KEY_VERIFIER};
    const cpu_curve *curve = cpu_curve_of(on->curve);
    uint64_t use = choose(&on->input, COUNT_OF(parts));
    circuit_size size = {.rows = choose(&on->input, SIZE_MOST)};
    size.variables = 1 + choose(&on->input, SIZE_MOST);
    size.inputs = 1 + choose(&on->input, min_size(size.variables, INPUTS_MAX));
    size.bit_percent = (uint32_t)choose(&on->input, 101);
    size.long_list = choose(&on->input, LONG_LIST_MAX);
    trace("a key for %zu rows, %zu wires and %zu inputs, %u%% bits, a list of %zu", size.rows,
          size.variables, size.inputs, size.bit_percent, size.long_list);
    if (is_abridged()) {
        use_stock_key(on, use, parts[use]);
        return;
    }
    statement claim = draw_statement(on->curve, &size, generator);
    circuit shape;
    cursor file = {0};
    if (SURVIVES(rows_of_circuit(&shape, &claim.system, &on->why), &on->why)) {
        if (SURVIVES(setup_file(&file, curve, "it", &shape, &claim.secret, &on->why), &on->why) &&
            SURVIVES(zkey_read(&claim.key, "the key", file, cpu_curves, parts[use], &on->why),
                     &on->why)) {
            use_key(on, &claim, use);
            zkey_free(&claim.key);
            if (choose(&on->input, 256) == 'F')
                prove_from_file(on, &claim, file);
        }
        free((void *)file.at);
        rows_free(&shape.rows);
    }
    synthesis_free(&claim.model, &system_allocator);
    ref_random_circuit_free(&claim.system);
}

__attribute__((constructor)) static void prepare(void) {
    // Each of up to 200 threads touches a little of its own memory, and would have 2 MiB zeroed.
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    // Before main, so that the first input takes no path of its own.
    for (curve_id curve = 0; curve < CURVE_COUNT && abridges_by_hash(); curve++)
        stock_of(curve);
}

static void run(choices input) {
    static void (*const subjects[])(subject *, rng *) = {
        fuzz_seeded_msm,       fuzz_proof,     fuzz_seeded_ntt, fuzz_seeded_quotient,
        fuzz_seeded_additions, fuzz_seeded_msm};
    static const size_t cores[] = {1, 2, 3, 200, 7, 16, 64};
    subject on = {input};
    uint64_t which = choose(&on.input, COUNT_OF(subjects));
    choose_processor(&on, NULL);
    size_t count = abridged_to(cores[choose(&on.input, COUNT_OF(cores))], ABRIDGED_CORES_MAX);
    pretend_cores(count);
    // Half of all inputs have none that fails.
    uint64_t failing = choose(&on.input, 256);
    failure_plan(failing < 128 ? 0 : failing - 127);
    uint64_t seed = choose(&on.input, 256);
    trace("%zu cores, seed %u", count, (unsigned)seed);
    rng generator = rng_stream(seed, 0);
    subjects[which](&on, &generator);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    abridge_begin(&bytes, &size);
    abridge_all_but_one_in(WHOLE_ONE_IN);
    return run_input(run, bytes, size);
}
