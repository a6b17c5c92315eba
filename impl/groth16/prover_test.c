#include "circuit/containers.h"
#include "groth16/pipeline.h"
#include "ref/workload_testing.h"

Test(prover, gives_the_one_right_proof_of_awkward_circuits) {
    reason why;
    for (curve_id id = 0; id < CURVE_COUNT; id++)
        ASSERT_OK(ref_prover_check_edges(cpu_curve_of(id), &cpu_curve_of(id)->stages,
                                         &(prover_options){.one_window = id == 0}, 1, &why));
}

Test(prover, blinding_from_the_system_differs_each_time) {
    blinding first, second;
    reason why;
    ASSERT_OK(blinding_draw(&first, &bn254_cpu.scalars, &why));
    ASSERT_OK(blinding_draw(&second, &bn254_cpu.scalars, &why));
    cr_assert_arr_neq(&first.s, &second.s, sizeof first.s);
    cr_assert_arr_neq(&first.t, &second.t, sizeof first.t);
    cr_assert_eq(ref_first_unreduced(&ref_curve_of(CURVE_BN254)->scalars, &first.s, 1), 1);
}

static _Atomic size_t pins, unpins, alive, most_alive;

static status count_pin(const void *start, size_t bytes, reason *why) {
    (void)start, (void)bytes, (void)why;
    pins++;
    return STATUS_OK;
}

static status count_unpin(const void *start, reason *why) {
    (void)start, (void)why;
    unpins++;
    return STATUS_OK;
}

static status count_synthesis(const void *plan, synthesis_report *report, const circuit *wanted,
                              const builder_options *options, reason *why) {
    size_t now = ++alive;
    if (now > most_alive)
        most_alive = now;
    return arena_table.synthesize(plan, report, wanted, options, why);
}

static status count_proof(void *plan, const row_values *values, readings *phases, reason *why) {
    alive--;
    return bn254_cpu.stages.quotient->load(plan, values, phases, why);
}

static bool has_phase(const readings *phases, const char *name) {
    for (size_t i = 0; i < phases->count; i++)
        if (strcmp(phases->items[i].name, name) == 0)
            return true;
    return false;
}

Test(pipeline, every_switch_changes_the_work_and_none_the_proofs) {
    static workload all;
    workload_open(&all);
    const lc_table counting = {.synthesize = count_synthesis};
    quotient_table quotient = *bn254_cpu.stages.quotient;
    quotient.load = count_proof;
    stage_tables stages = bn254_cpu.stages;
    stages.quotient = &quotient;
    stages.pin = count_pin;
    stages.unpin = count_unpin;
    // Every pair of switches meets in each of its four ways.
    for (unsigned mix = 0; mix < 8; mix++) {
        bool a = mix & 1, b = mix & 2, c = mix & 4;
        pipeline_options options = {&counting, 1 + (size_t)a,         b, c, a != b,
                                    a != c,    {.one_window = b != c}};
        pins = unpins = most_alive = 0;
        pipeline *work;
        proof made[WORKLOAD_PROOFS];
        pipeline_times times;
        readings phases = {0};
        reason why;
        ASSERT_OK(
            pipeline_open(&work, &all.key, &stages, all.circuits, WORKLOAD_ROWS, &options, &why));
        ASSERT_OK(pipeline_run(work, made, all.circuits, all.hiding, WORKLOAD_PROOFS, &times,
                               &phases, &why));
        pipeline_close(work);
        cr_assert_arr_eq(made, all.expected, sizeof made, "switches %u", mix);
        cr_assert(pins == (options.pin ? SIDES * WORKLOAD_PROOFS : 0) && unpins == pins);
        cr_assert(most_alive <= options.batch << options.overlap);
        cr_assert(has_phase(&phases, "g2_on_cpu") == options.parallel_g2 &&
                  has_phase(&phases, "msm_b2") != options.parallel_g2);
        cr_assert(times.idle > 0 && times.idle < times.wall && times.latency < times.wall);
    }
    workload_close(&all);
}
