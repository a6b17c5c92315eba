// For tests: a small circuit on BN254, its key without rows, and the proofs that it must give.
#pragma once

#include "ref/groth16.h"
#include "ref/lc/random_circuit.h"
#include "ref/lc/script.h"
#include "ref/stages_testing.h"

enum { WORKLOAD_PROOFS = 5, WORKLOAD_ROWS = 6 };

typedef struct {
    circuit circuits[WORKLOAD_PROOFS];
    synthesis model;
    proving_key key;
    blinding hiding[WORKLOAD_PROOFS];
    proof expected[WORKLOAD_PROOFS];
} workload;

static inline void workload_open(workload *all) {
    rng generator = rng_stream(1, 0);
    circuit system = ref_random_circuit(&ref_curve_of(CURVE_BN254)->scalars, &bn254_cpu.scalars,
                                        &(circuit_size){WORKLOAD_ROWS, 5, 2, 50, 0}, &generator);
    trapdoor secret = trapdoor_of(system.field, 1);
    cursor file;
    reason why;
    ASSERT_OK(setup_file(&file, &bn254_cpu, "circuit", &system, &secret, &why));
    ASSERT_OK(zkey_read(&all->key, "key", file, cpu_curves, KEY_POINTS, &why));
    all->model = ref_lc_synthesize(&system);
    for (size_t i = 0; i < WORKLOAD_PROOFS; i++) {
        all->circuits[i] = system;
        all->hiding[i] = blinding_of(system.field, i);
        all->expected[i] = ref_proof_expect(&all->key, &secret, &all->model, &all->hiding[i]);
    }
    free((void *)file.at);
}

static inline void workload_close(workload *all) {
    synthesis_free(&all->model, &system_allocator);
    zkey_free(&all->key);
    ref_random_circuit_free(all->circuits);
}
