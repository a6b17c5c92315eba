#include <stdlib.h>
#include <sys/resource.h>

#include "base/check.h"
#include "base/numbers.h"
#include "base/pages.h"
#include "base/testing.h"
#include "circuit/containers.h"
#include "ref/alloc/contract.h"
#include "ref/curve.h"
#include "ref/lc/script.h"

static const lc_table *const tables[] = {&vec_by_value,     &vec_in_place,     &inline1_by_value,
                                         &inline1_in_place, &inline2_by_value, &inline2_in_place,
                                         &inline4_by_value, &inline4_in_place, &pooled_table,
                                         &arena_table,      &compiled_table};

static circuit sha256_of(const uint8_t *message, size_t bytes) {
    return (circuit){.kind = CIRCUIT_SHA256,
                     .field = &bls12_381_cpu.scalars,
                     .message = message,
                     .message_bytes = bytes};
}

static void assert_digest(size_t blocks, uint64_t digest) {
    static uint8_t message[20 * 64], blank[20 * 64];
    const ref_field *field = &ref_curve_of(CURVE_BLS12_381)->scalars;
    ref_sha256_message(message, 64 * blocks);
    circuit wanted = sha256_of(message, 64 * blocks), shape = sha256_of(blank, 64 * blocks);
    synthesis expected = ref_lc_synthesize(&wanted);
    reason why;
    ASSERT_OK(ref_sha256_check(field, &wanted, &expected, &why));
    cr_assert_eq(ref_synthesis_digest(field, &expected), digest);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        ASSERT_OK(ref_lc_matches(tables[i], &wanted, &shape, &expected, &system_allocator, &why));
    synthesis_free(&expected, &system_allocator);
}

Test(containers, give_bellpeppers_digest_for_one_block) {
    assert_digest(1, 0x2e9974803fa74b94);
}

// The longer messages are left to the flavour that is quick.
#if !CHECKED
Test(containers, give_bellpeppers_digests_for_2_and_20_blocks) {
    assert_digest(2, 0x46a89f45bbcaf989);
    assert_digest(20, 0x7f29dffd327bd568);
}
#endif

Test(gadgets, hash_as_openssl_does_around_the_padding_limit) {
    static const size_t lengths[] = {0, 1, 55, 56};
    uint8_t message[56];
    memset(message, 0xc3, sizeof message);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        circuit wanted = sha256_of(message, lengths[i]);
        wanted.field = &bn254_cpu.scalars;
        synthesis_report report;
        reason why;
        ASSERT_OK(arena_table.synthesize(NULL, &report, &wanted,
                                         &(builder_options){.memory = &system_allocator}, &why));
        ASSERT_OK(
            ref_sha256_check(&ref_curve_of(CURVE_BN254)->scalars, &wanted, &report.made, &why));
        synthesis_free(&report.made, &system_allocator);
    }
}

static void assert_scripts(size_t count, bool starve) {
    reason why;
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        for (curve_id curve = 0; curve < CURVE_COUNT; curve++)
            ASSERT_OK(ref_lc_check_scripts(tables[i], &ref_curve_of(curve)->scalars,
                                           &cpu_curve_of(curve)->scalars, 7, count, starve, &why));
}

Test(containers, follow_the_model_on_scripts) {
    assert_scripts(200, false);
}

Test(containers, survive_each_allocation_failing) {
    assert_scripts(4, true);
}

Test(containers, survive_a_failure_inside_sha256) {
    circuit wanted = sha256_of((const uint8_t *)"a", 1);
    reason why;
    ASSERT_OK(ref_lc_starve(&inline2_by_value, &wanted, 3, 4001, &why));
    ASSERT_OK(ref_lc_starve(&arena_table, &wanted, 0, 3, &why));
}

// Each pass doubles a list that is only appended to, so this ends only if arena merges.
Test(containers, stay_small_under_a_recurrence) {
    const scalar one = bn254_cpu.scalars.one, witness[] = {one, one, {{5}}};
    const script_step steps[] = {{STEP_ADD_TERM, 0, 0, 1, one}, {STEP_ADD_TERM, 1, 0, 2, one},
                                 {STEP_ADD, 0, 0, 1},           {STEP_ADD, 1, 0, 0},
                                 {STEP_ADD, 1, 0, 1},           {STEP_ENFORCE}};
    circuit wanted = {.kind = CIRCUIT_SCRIPT,
                      .field = &bn254_cpu.scalars,
                      .witness = witness,
                      .variables = 3,
                      .inputs = 1,
                      .script = {steps, COUNT_OF(steps), 2, 5, 500}};
    reason why;
    ASSERT_OK(ref_lc_compare(&arena_table, &wanted, &wanted, &why));
}

static int spoiled_part;

static status synthesize_wrongly(const void *plan, synthesis_report *report, const circuit *wanted,
                                 const builder_options *options, reason *why) {
    status outcome = pooled_table.synthesize(plan, report, wanted, options, why);
    if (outcome == STATUS_OK && spoiled_part == 0)
        report->made.sides[SIDE_C][1].limbs[3] ^= 1;
    if (outcome == STATUS_OK && spoiled_part == 1)
        report->made.density[SIDE_B][0] ^= 1;
    if (outcome != STATUS_OK && spoiled_part == 2)
        options->memory->malloc(1);
    return outcome;
}

static void assert_caught(int part, const char *words) {
    const lc_table faulty = {.synthesize = synthesize_wrongly};
    reason why;
    spoiled_part = part;
    ASSERT_FAILS(ref_lc_check_scripts(&faulty, &ref_curve_of(CURVE_BN254)->scalars,
                                      &bn254_cpu.scalars, 1, 1, part == 2, &why),
                 STATUS_FAULT, words);
}

Test(lc_gate, names_a_wrong_row_and_a_wrong_density) {
    assert_caught(0, "row 1 has the wrong c");
    assert_caught(1, "variable 0 has the wrong density in B");
    // ASan would report the planted leak itself.
    if (!HAVE_ASAN)
        assert_caught(2, "1 blocks leaked");
}

static struct { size_t largest, aligned; } requests;

static void *noting_realloc(void *block, size_t bytes) {
    requests.largest = max_size(requests.largest, bytes);
    return realloc(block, bytes);
}

static void *noting_memalign(size_t alignment, size_t bytes) {
    requests.aligned += alignment == HUGE_PAGE_BYTES;
    requests.largest = max_size(requests.largest, bytes);
    return aligned_alloc(alignment, bytes);
}

// One block has 45,386 rows: doubling makes room for 2^16, and 32-fold growth for 2^17.
Test(containers, all_have_the_same_aids_and_the_same_default) {
    static const allocator noting = {malloc, free, calloc, noting_realloc, noting_memalign};
    static const struct {
        builder_options options;
        size_t rows;
        bool huge;
    } settings[] = {{{&noting}, 1 << 17, true},
                    {{&noting, .growth = 2}, 1 << 16, true},
                    {{&noting, .small_pages = true}, 1 << 17, false}};
    static const uint8_t message[64];
    circuit wanted = sha256_of(message, sizeof message);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        void *plan = NULL;
        reason why;
        if (tables[i]->compile)
            ASSERT_OK(tables[i]->compile(&plan, &wanted, &system_allocator, &why));
        for (size_t s = 0; s < COUNT_OF(settings); s++) {
            synthesis_report report;
            requests.largest = requests.aligned = 0;
            ASSERT_OK(tables[i]->synthesize(plan, &report, &wanted, &settings[s].options, &why));
            synthesis_free(&report.made, &noting);
            cr_assert_eq(requests.aligned > 0, settings[s].huge, "container %zu", i);
            cr_assert(plan || requests.largest == settings[s].rows * sizeof(scalar),
                      "container %zu", i);
        }
        if (plan)
            tables[i]->discard(plan, &system_allocator);
    }
}

#if !HAVE_ASAN
Test(containers, the_model_reports_a_lack_of_memory) {
    static const uint8_t message[64 * 100];
    circuit wanted = sha256_of(message, sizeof message);
    rlim_t tight = process_bytes(false) + (48 << 20);
    cr_assert_eq(setrlimit(RLIMIT_AS, &(struct rlimit){tight, tight}), 0);
    synthesis expected;
    reason why;
    cr_assert_eq(ref_lc_expect(&expected, &wanted, &why), STATUS_NO_MEMORY);
}
#endif
