#include "ref/lc/netlist.h"

#include <stdlib.h>

#include "base/testing.h"
#include "base/threads.h"
#include "circuit/containers.h"
#include "circuit/netlist/hash_circuits.h"
#include "circuit/netlist/writer.h"
#include "ref/curve.h"
#include "ref/lc/random_netlist.h"
#include "ref/lc/script.h"

enum { VALUES_MAX = 64, PLACE = 5 };

static const scalar_field *const field = &bls12_381_cpu.scalars;

static void draw_values(scalar *values, uint64_t seed) {
    rng generator = rng_stream(seed, 0);
    for (size_t i = 0; i < VALUES_MAX; i++)
        values[i] = i == 0 ? field->one : scalar_draw(field, &generator);
}

// Input 1 is a place among eight, and input 2 is any value.
static netlist *every_small_gadget(const poseidon *spec, const allocator *memory) {
    netlist_writer writer;
    net_begin(&writer, field, 3, memory);
    const net_wire place = net_input(&writer), shared = net_public(&writer);
    for (int task = 0; task < 2; task++) {
        net_begin_task(&writer);
        net_wire row[11], bits[255];
        net_given(&writer, row, 8);
        net_given_bits(&writer, row + 8, place.which, 0, 3);
        net_bits_equal(&writer, row + 8, 3, place);
        const net_wire bit = row[8 + task];
        net_apply(&writer, row, 8, (gadget){GADGET_INSERT, 11}, row, 0);
        net_apply(&writer, row, 2, (gadget){GADGET_INSERT, 3},
                  (const net_wire[]){row[PLACE], shared, bit}, 0);
        row[2] = net_hash(&writer, spec, row);
        net_apply(&writer, bits, 255, (gadget){task ? GADGET_SPLIT : GADGET_UNPACK, 1}, &row[2], 0);
        bits[7] = net_constant(task);
        row[3] = net_compute(&writer, GADGET_PACK, bits, task ? 254 : 0);
        row[4] = net_compute(&writer, GADGET_PRODUCT, (const net_wire[]){row[2], bit}, 2);
        row[5] = net_compute(&writer, GADGET_PICK, (const net_wire[]){bit, row[3], row[4]}, 3);
        net_apply(&writer, row, 1, (gadget){GADGET_SUM, 6, .offset = 9, .factor = 7}, row, 0);
        net_given_bits(&writer, bits, net_take_values(&writer, 1), 61, 130);
    }
    netlist *made;
    return net_end(&writer, &made, &(reason){""}) == STATUS_OK ? made : NULL;
}

static fingerprint survey(const netlist *shape, const scalar *values, status expected) {
    void *room = malloc(packed_witness_bytes(shape));
    const packed_witness witness = packed_witness_compute(room, shape, values, 2);
    fingerprint found;
    reason why;
    cr_assert_eq(
        ref_netlist_survey(&found, &ref_curve_of(CURVE_BLS12_381)->scalars, shape, &witness, &why),
        expected);
    ASSERT_OK(ref_netlist_sample(shape, values, &witness, 1, &why));
    free(room);
    return found;
}

Test(netlist, every_container_gives_the_models_synthesis_of_every_gadget) {
    static const lc_table *const tables[] = {&vec_by_value, &inline2_in_place, &pooled_table,
                                             &arena_table, &compiled_table};
    static poseidon spec;
    poseidon_derive(&spec, field, 2, poseidon_tree_tag(2));
    netlist *shape = every_small_gadget(&spec, &system_allocator);
    scalar values[VALUES_MAX];
    draw_values(values, 1);
    for (unsigned place = 0; place <= 8; place++) {
        values[1] = scalar_of(field, place);
        const circuit wanted = netlist_circuit(shape, values);
        synthesis expected = ref_lc_synthesize(&wanted);
        reason why;
        for (size_t i = 0; i < COUNT_OF(tables); i++)
            ASSERT_OK(
                ref_lc_matches(tables[i], &wanted, &wanted, &expected, &system_allocator, &why));
        // The last place does not fit its bits.
        const fingerprint streamed = survey(shape, values, place < 8 ? STATUS_OK : STATUS_INVALID),
                          whole = fingerprint_of_synthesis(&expected);
        ASSERT_OK(fingerprint_compare(&streamed, &whole, &why));
        expected.sides[SIDE_B][place].limbs[3] ^= 1;
        const fingerprint spoilt = fingerprint_of_synthesis(&expected);
        ASSERT_FAILS(fingerprint_compare(&spoilt, &whole, &why), STATUS_FAULT, "wrong b");
        synthesis_free(&expected, &system_allocator);
    }
    const circuit wanted = netlist_circuit(shape, values);
    reason why;
    ASSERT_OK(ref_lc_starve(&compiled_table, &wanted, 0, 1, &why));
    ASSERT_OK(ref_lc_starve(&arena_table, &wanted, 0, 1, &why));
    netlist_close(shape);
}

Test(netlist, random_ones_hold_and_compile_to_the_models_synthesis) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        rng generator = rng_stream(seed, 0);
        scalar values[RANDOM_VALUES_MAX];
        netlist *shape;
        reason why;
        ASSERT_OK(
            ref_random_netlist(&shape, values, field, RANDOM_STEPS_MAX, true, &generator, &why));
        const circuit wanted = netlist_circuit(shape, values);
        ASSERT_OK(ref_lc_compare(&compiled_table, &wanted, &wanted, &why));
        survey(shape, values, STATUS_OK);
        netlist_close(shape);
    }
}

static size_t allocations_left;
static void *scarce_malloc(size_t bytes) {
    return allocations_left-- > 0 ? malloc(bytes) : NULL;
}
static void *scarce_calloc(size_t count, size_t size) {
    return allocations_left-- > 0 ? calloc(count, size) : NULL;
}
static void *scarce_realloc(void *old, size_t bytes) {
    return allocations_left-- > 0 ? realloc(old, bytes) : NULL;
}

// The sanitizers find what it would leak.
Test(netlist, a_writer_without_memory_says_so) {
    static const allocator scarce = {scarce_malloc, free, scarce_calloc, scarce_realloc};
    static poseidon spec;
    poseidon_derive(&spec, field, 2, poseidon_tree_tag(2));
    allocations_left = SIZE_MAX;
    netlist_close(every_small_gadget(&spec, &scarce));
    const size_t needed = SIZE_MAX - allocations_left;
    for (size_t granted = 0; granted < needed; granted += 1 + granted / 32) {
        allocations_left = granted;
        cr_assert_null(every_small_gadget(&spec, &scarce), "allocation %zu", granted);
    }
}

// Constants fold in many ways, and the words must follow each. A bit in the first word keeps the
// results variables.
Test(netlist, a_compression_by_words_is_the_gadgets_whatever_is_constant) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        rng generator = rng_stream(seed, 1);
        netlist_writer writer;
        net_begin(&writer, field, 1, &system_allocator);
        net_wire operands[COMPRESS_OPERANDS];
        for (size_t first = 0; first < COMPRESS_OPERANDS; first += 128)
            net_given_bits(&writer, operands + first, net_take_values(&writer, 1), 0, 128);
        for (size_t word = 0; word < COMPRESS_OPERANDS / WORD_BITS; word++) {
            const uint32_t quarters = word == STATE_WORDS ? 3 : rng_below(&generator, 6);
            for (size_t i = word == STATE_WORDS; i < WORD_BITS; i++)
                if (rng_below(&generator, 4) < quarters)
                    operands[word * WORD_BITS + i] = net_constant(rng_below(&generator, 2));
        }
        net_apply(&writer, operands, COMPRESS_STATE_BITS,
                  (gadget){GADGET_COMPRESS, COMPRESS_OPERANDS}, operands, 0);
        netlist *shape;
        scalar values[VALUES_MAX];
        reason why;
        ASSERT_OK(net_end(&writer, &shape, &why));
        draw_values(values, seed);
        const circuit wanted = netlist_circuit(shape, values);
        ASSERT_OK(ref_lc_compare(&compiled_table, &wanted, &wanted, &why));
        netlist_close(shape);
    }
}

Test(netlist, threads_change_nothing) {
    uint8_t message[12 * 64];
    ref_sha256_message(message, sizeof message);
    const circuit wanted = {CIRCUIT_SHA256, field, message, sizeof message};
    synthesis_report reports[2];
    void *plan;
    reason why;
    ASSERT_OK(compiled_table.compile(&plan, &wanted, &system_allocator, &why));
    for (uint16_t i = 0; i < 2; i++)
        ASSERT_OK(compiled_table.synthesize(
            plan, &reports[i], &wanted,
            &(builder_options){&system_allocator, .threads = (uint16_t)(1 + 4 * i)}, &why));
    ASSERT_OK(ref_synthesis_compare(&reports[1].made, &reports[0].made, &why));
    ASSERT_OK(
        ref_sha256_check(&ref_curve_of(CURVE_BLS12_381)->scalars, &wanted, &reports[1].made, &why));
    for (size_t i = 0; i < 2; i++)
        synthesis_free(&reports[i].made, &system_allocator);
    compiled_table.discard(plan, &system_allocator);
}
