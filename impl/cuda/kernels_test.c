// The CUDA module's own source, over the emulator. A GPU runs it under `assay check prover`.
#include "circuit/containers.h"
#include "circuit/netlist/hash_circuits.h"
#include "cuda/emulator_testing.h"
#include "cuda/errors.h"
#include "msm/gpu_shape.h"
#include "ref/groth16.h"
#include "ref/lc/random_circuit.h"
#include "ref/stages_testing.h"

Test(cuda_module, other_sources_are_refused_and_absence_is_a_skip) {
    const cuda_module *module;
    reason why;
    ASSERT_FAILS(cuda_module_load(&module, EMULATED, "other", &why), STATUS_FAULT, "stale");
    ASSERT_FAILS(cuda_module_load(&module, "./none.so", CUDA_SOURCES, &why), STATUS_UNAVAILABLE,
                 "not built");
    ASSERT_FAILS(cuda_module_load(&module, "./build.ninja", CUDA_SOURCES, &why), STATUS_FAULT,
                 "does not load");
}

Test(cuda_module, only_the_codes_own_errors_are_faults) {
    static const struct {
        const char *name, *cause;
        status outcome;
    } errors[] = {
        {"cudaErrorUnsupportedPtxVersion", "driver is older", STATUS_UNAVAILABLE},
        {"cudaErrorInsufficientDriver", "driver is older", STATUS_UNAVAILABLE},
        {"cudaErrorNoKernelImageForDevice", "CUDA_ARCHS", STATUS_UNAVAILABLE},
        {"cudaErrorDevicesUnavailable", "in use", STATUS_UNAVAILABLE},
        {"cudaErrorMemoryAllocation", "out of memory while testing", STATUS_NO_MEMORY},
        {"cudaErrorIllegalAddress", "failed while testing: its words", STATUS_FAULT},
        {"cudaErrorInvalidDeviceFunction", "failed", STATUS_FAULT},
        {"unrecognized error code", "failed", STATUS_FAULT},
    };
    reason why;
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        ASSERT_FAILS(cuda_error_explain(errors[i].name, "its words", "testing", &why),
                     errors[i].outcome, errors[i].cause);
}

Test(cuda_kernels, transforms_are_right_at_every_size) {
    assert_transforms(CURVE_BLS12_381, emulated(CURVE_BLS12_381), 12);
    assert_transforms(CURVE_BN254, emulated(CURVE_BN254), 5);
}

Test(cuda_kernels, chains_end_where_they_should) {
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++)
        assert_rates(curve, emulated(curve), 5);
}

Test(cuda_kernels, msm_is_complete_in_xyzz) {
    assert_complete(CURVE_BLS12_381, emulated(CURVE_BLS12_381), GROUP_G1,
                    (msm_options){5, 0, 0, MSM_AUTO});
}

Test(cuda_kernels, msm_is_complete_with_affine_rounds_and_a_split) {
    assert_complete(CURVE_BN254, emulated(CURVE_BN254), GROUP_G1,
                    (msm_options){4, 0, 3, MSM_AUTO, .split = true});
}

Test(cuda_kernels, msm_with_tables_in_every_group) {
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++)
        for (group_id group = 0; group < GROUP_COUNT; group++)
            assert_sum(curve, emulated(curve), group, 11, SCALARS_UNIFORM,
                       (msm_options){7, 1, 2, MSM_AUTO});
}

// Enough digits for the emulator's one multiprocessor to stagger its blocks.
Test(cuda_kernels, msm_with_a_long_affine_round) {
    assert_sum(CURVE_BN254, emulated(CURVE_BN254), GROUP_G1, 1700, SCALARS_UNIFORM,
               (msm_options){4, 0, 1, MSM_AUTO});
}

Test(cuda_kernels, msm_with_skewed_scalars) {
    const stage_tables *stages = emulated(CURVE_BN254);
    for (int split = 0; split < 2; split++) {
        assert_sum(CURVE_BN254, stages, GROUP_G1, 9000, SCALARS_WITNESS,
                   (msm_options){MSM_AUTO, 0, 1, MSM_AUTO, .split = split});
        assert_sum(CURVE_BN254, stages, GROUP_G1, 60, SCALARS_WITNESS,
                   (msm_options){9, 1, 0, MSM_AUTO, .split = split});
    }
    assert_sum(CURVE_BN254, stages, GROUP_G1, 300, SCALARS_EQUAL, (msm_options){6, 0, 0, MSM_AUTO});
}

Test(cuda_kernels, msm_goes_in_pieces_and_passes_when_memory_is_short) {
    enum { COUNT = 3001, KEPT_MAX = COUNT * 96 };
    static const size_t kept[] = {0, KEPT_MAX / 3, KEPT_MAX};
    for (size_t i = 0; i < COUNT_OF(kept); i++) {
        msm_problem problem = {COUNT, 96, 255, {7, 0, (int)i, MSM_AUTO, .split = i == 1}};
        problem.options.room = (msm_room){kept[i], 270000};
        msm_shape shape;
        reason why;
        ASSERT_OK(msm_shape_choose(&shape, &problem, 0, &why));
        cr_assert(shape.kept == kept[i] / 96 && msm_shape_pieces(&shape, COUNT) > 2 &&
                  msm_shape_passes(&shape) > 1);
        assert_sum(CURVE_BLS12_381, emulated(CURVE_BLS12_381), GROUP_G1, COUNT, SCALARS_WITNESS,
                   problem.options);
    }
}

Test(cuda_kernels, msm_decodes_the_points_that_it_keeps_and_those_that_it_streams) {
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++)
        for (group_id group = 0; group < GROUP_COUNT; group++)
            assert_sum(curve, emulated(curve), group, 11, SCALARS_UNIFORM,
                       (msm_options){7, (int)group, 0, MSM_AUTO, .encoded = true});
    assert_sum(CURVE_BLS12_381, emulated(CURVE_BLS12_381), GROUP_G1, 3001, SCALARS_WITNESS,
               (msm_options){7, 0, 0, MSM_AUTO, {96000, 270000}, .split = true, .encoded = true});
}

// With each table but the widest, on shuffled wires, and written one byte off alignment.
Test(cuda_kernels, multiples_are_the_cpus) {
    enum { COUNT = 130 };
    static const size_t counts[GROUP_COUNT] = {COUNT, 10};
    static char got[COUNT * POINT_BYTES_MAX + 1], expected[COUNT * POINT_BYTES_MAX];
    scalar values[COUNT];
    uint32_t wires[COUNT];
    rng generator = rng_stream(1, 0);
    reason why;
    for (curve_id curve = 0; curve < CURVE_COUNT; curve++) {
        for (uint32_t i = 0; i < COUNT; i++) {
            ref_edge_limbs(&ref_curve_of(curve)->scalars, values[i].limbs, &generator);
            wires[i] = i * 7 % COUNT;
        }
        values[0] = (scalar){{0}};
        for (group_id id = 0; id < GROUP_COUNT; id++) {
            const group_math *group = &cpu_curve_of(curve)->groups[id];
            const factor_list factors = {values, curve == 0 ? wires : NULL, counts[id]};
            ASSERT_OK(multiples_write(group, expected, &factors, &why));
            ASSERT_OK(emulated(curve)->device->multiples[id](got + 1, &factors, &why));
            cr_assert_arr_eq(got + 1, expected, counts[id] * group->point_bytes);
        }
    }
}

// The long row spans several chunks once the rows are streamed.
Test(cuda_kernels, a_proof_is_the_same_however_little_memory_the_card_has) {
    static const uint8_t rooms[] = {0, 1, 255};
    rng generator = rng_stream(1, 0);
    circuit system = ref_random_circuit(&ref_curve_of(CURVE_BN254)->scalars, &bn254_cpu.scalars,
                                        &(circuit_size){12, 10, 2, 70, 3000}, &generator);
    reason why;
    for (size_t i = 0; i < COUNT_OF(rooms); i++) {
        ASSERT_OK(ref_prover_check_bellman(&bn254_cpu, emulated(CURVE_BN254),
                                           &(prover_options){.streams = true}, &system, rooms[i], 1,
                                           &why));
        ASSERT_OK(ref_prover_check_image(&bn254_cpu, emulated(CURVE_BN254),
                                         &(prover_options){.streams = true}, &system, rooms[i], 1,
                                         &why));
    }
    ref_random_circuit_free(&system);
}

// The card's quotient from a packed witness, and the CPU's from a, b and c.
static void assert_same_quotient(netlist *shape, const scalar *values) {
    const stage_tables *card = emulated(CURVE_BN254);
    const quotient_table *tables[] = {card->quotient, bn254_cpu.stages.quotient};
    const unsigned log_n =
        domain_log(netlist_size_of(shape)->rows + netlist_size_of(shape)->inputs);
    const size_t bytes = sizeof(scalar) << log_n;
    char *h = malloc(2 * bytes + packed_witness_bytes(shape));
    const circuit wanted = netlist_circuit(shape, values);
    const packed_witness packed = packed_witness_compute(h + 2 * bytes, shape, values, 1);
    synthesis_report report;
    card_netlist steps;
    void *unpacker, *plans[2];
    const scalar *resident;
    readings phases = {0};
    reason why;
    ASSERT_OK(arena_table.synthesize(NULL, &report, &wanted, &(builder_options){&system_allocator},
                                     &why));
    const row_values rows = row_values_of(&report.made);
    ASSERT_OK(card_netlist_open(&steps, shape, &why));
    ASSERT_OK(card->device->netlist->open(&unpacker, &steps, NULL, NULL, &why));
    card_netlist_close(&steps);
    ASSERT_OK(card->device->netlist->load(unpacker, &resident, packed.scalars, &why));
    for (size_t i = 0; i < 2; i++) {
        ASSERT_OK(tables[i]->open(&plans[i], log_n,
                                  &(quotient_options){.netlist_plan = i ? NULL : unpacker}, &why));
        ASSERT_OK(i ? tables[i]->load(plans[i], &rows, &phases, &why)
                    : tables[i]->evaluate(plans[i], resident, &phases, &why));
        ASSERT_OK(tables[i]->run(plans[i], &resident, &phases, &why));
        ASSERT_OK(tables[i]->read(plans[i], (scalar *)(h + i * bytes), &why));
        tables[i]->close(plans[i]);
    }
    cr_assert_arr_eq(h, h + bytes, bytes);
    card->device->netlist->close(unpacker);
    synthesis_free(&report.made, &system_allocator);
    netlist_close(shape);
    free(h);
}

Test(cuda_kernels, the_hashes_rows_are_evaluated_from_a_packed_witness) {
    const scalar_field *field = &bn254_cpu.scalars;
    static poseidon spec;
    scalar values[] = {field->one, field->r_squared, field->one, {{7}}};
    netlist *shape;
    reason why;
    poseidon_derive(&spec, field, 2, 1);
    ASSERT_OK(poseidon_netlist(&shape, &spec, 2, &why));
    assert_same_quotient(shape, values);
    sha256_values(values, field, (const uint8_t *)"assay", 5);
    ASSERT_OK(sha256_netlist(&shape, (net_wire[COMPRESS_STATE_BITS]){0}, field, 5,
                             &system_allocator, &why));
    assert_same_quotient(shape, values);
}

Test(cuda_kernels, whole_proofs_are_the_ones_expected) {
    reason why;
    ASSERT_OK(ref_prover_check_edges(&bn254_cpu, emulated(CURVE_BN254),
                                     &(prover_options){.streams = true}, 1, &why));
}

// The emulated card has 4 GiB.
Test(cuda_kernels, a_key_too_large_for_the_card_says_what_it_needs) {
    const proving_key key = {.verifier = {&bn254_cpu}, .variables = 1, .log_n = COSET_LOG_MAX};
    prover *work;
    reason why;
    ASSERT_FAILS(prover_open(&work, &key, emulated(CURVE_BN254), &(prover_options){0}, &why),
                 STATUS_NO_MEMORY, "MiB on the GPU, and 3968 MiB are free");
}

Test(cuda_kernels, every_transfer_method_delivers) {
    const cuda_module *module = NULL;
    reason why;
    ASSERT_OK(cuda_module_load(&module, EMULATED, CUDA_SOURCES, &why));
    for (transfer_method method = TRANSFER_PAGEABLE; method <= TRANSFER_RING; method++) {
        char arrived[4];
        void *plan;
        ASSERT_OK(module->transfer->open(&plan, method, "a parcel", 9, &why));
        ASSERT_OK(module->transfer->send(plan, &(readings){0}, &why));
        ASSERT_OK(module->transfer->read(plan, arrived, 5, sizeof arrived, &why));
        cr_assert_str_eq(arrived, "cel");
        module->transfer->close(plan);
    }
}
