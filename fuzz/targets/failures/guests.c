// A key in either format is made and proves, with a user's MSM or NTT in the place of ours.
#include <stdlib.h>

#include "curves/curves.h"
#include "groth16/bellman/setup.h"
#include "groth16/verifier.h"
#include "inject/failing_device.h"
#include "inject/mock_library.h"
#include "library/library.h"
#include "ref/ntt.h"
#include "targets/failures/statement.h"

typedef struct {
    subject *on;
    statement claim;
    bool is_bellmans, has_msm, has_ntt;
    uint8_t params[1 << 14];
    size_t params_size;
    proving_key key;
    prover_options options;
} job;

static status append(void *opaque, const void *bytes, size_t size, reason *why) {
    job *work = opaque;
    if (sweep_strikes(STATUS_UNAVAILABLE))
        return FAIL(why, STATUS_UNAVAILABLE, "the disk is full");
    CHECK(work->params_size + size <= sizeof work->params);
    memcpy(work->params + work->params_size, bytes, size);
    work->params_size += size;
    return STATUS_OK;
}

static status make_params(job *work, reason *why) {
    const statement *claim = &work->claim;
    const bellman_circuit shape = bellman_circuit_of(claim->curve, &claim->model);
    constraint_system system = {0};
    bellman_file opened;
    work->params_size = 0;
    status outcome = EXPOSED(system_of_rows(&system, claim->curve, &claim->system, why));
    if (outcome == STATUS_OK)
        outcome = EXPOSED(bellman_setup(&(byte_sink){append, work}, &system, &claim->secret,
                                        work->on->stages->device, why));
    matrices_close(&system.rows);
    if (outcome != STATUS_OK)
        return outcome;
    expect(bellman_open_params(&opened, "it", (cursor){work->params, work->params_size},
                               claim->curve, why),
           why);
    CHECK(bellman_params_bytes(&opened.size) == work->params_size);
    outcome = EXPOSED(bellman_load(&work->key, &opened, &shape, why));
    CHECK(outcome != STATUS_OK ||
          (bellman_loaded_bytes(&opened.size) == work->key.memory.bytes &&
           opened.size.variables == shape.variables && opened.size.log_n == work->key.log_n));
    return outcome;
}

static status make_key(void *opaque, reason *why) {
    job *work = opaque;
    zkey_free(&work->key);
    status outcome =
        work->is_bellmans
            ? make_params(work, why)
            : EXPOSED(zkey_read(&work->key, "it", work->claim.zkey, cpu_curves, KEY_ROWS, why));
    return outcome == STATUS_OK ? EXPOSED(proving_key_check(&work->key, "it", why)) : outcome;
}

static void check_report(const job *work, const prover *opened, const readings *phases, double ns) {
    const bool wants_ntt = work->has_ntt && !work->is_bellmans;
    readings facts = {0};
    prover_describe(opened, &facts);
    expect_reading(&facts, "window", !work->has_msm);
    expect_reading(&facts, "card_mib", work->on->stages->device);
    expect_reading(&facts, "streamed_mib", false);
    expect_reading(&facts, "g2_is_ours", work->has_msm && mock.lacks_g2);
    expect_reading(&facts, "ntt_is_ours", wants_ntt && mock.lacks_inverse);
    expect_proving_phases(phases, true, ns);
    expect_reading(phases, "ntt", wants_ntt && !mock.lacks_inverse);
    expect_reading(phases, "copies", work->has_msm || wants_ntt);
    CHECK(readings_total(phases) <= ns && "without streams no phases overlap");
    CHECK(mock.runs == (work->has_msm ? QUERIES - mock.lacks_g2 : 0U) +
                           (wants_ntt && !mock.lacks_inverse ? 2 * SIDES : 0U));
}

static status prove(void *opaque, reason *why) {
    job *work = opaque;
    const statement *claim = &work->claim;
    prover *opened = NULL;
    proof_sums sums = {0};
    readings phases = {0};
    mock.runs = 0;
    status outcome =
        EXPOSED(prover_open(&opened, &work->key, work->on->stages, &work->options, why));
    const uint64_t start = clock_wall_ns();
    if (outcome == STATUS_OK)
        outcome = EXPOSED(work->is_bellmans
                              ? prover_sum_synthesis(opened, &sums, &claim->model, &phases, why)
                              : prover_sum_witness(opened, &sums, claim->plain, &phases, why));
    // A library with no device may be passed over, like one that lacks a part.
    if (outcome == STATUS_OK && !failure_struck())
        check_report(work, opened, &phases, (double)(clock_wall_ns() - start));
    prover_close(opened);
    CHECK(mock.open_plans == 0);
    if (outcome != STATUS_OK)
        return outcome;
    const blinding hiding = blinding_of(&claim->curve->scalars, 1);
    const proof made = proof_assemble(&work->key, &sums, &hiding),
                wanted = ref_proof_expect(&work->key, &claim->secret, &claim->model, &hiding);
    expect(ref_proof_compare(&made, &wanted, why), why);
    return STATUS_OK;
}

static void adopt(stage_tables *theirs, export_kind kind, reason *why) {
    const void *table;
    expect(library_stages(theirs, THIS_PROGRAM, kind, why), why);
    expect(library_find(&table, THIS_PROGRAM, kind, why), why);
    CHECK(library_uses_gpu(table, kind) == (mock.msm.flags != 0));
}

void prove_with_guests(subject *on, rng *generator) {
    static const assay_status failures[] = {ASSAY_FAILED, ASSAY_NO_MEMORY, ASSAY_NO_DEVICE};
    static stage_tables theirs[CURVE_COUNT];
    job work = {on, statement_choose(on, generator)};
    const uint64_t bits = choose(&on->input, 256);
    trace("with the switches %#x", (unsigned)bits);
    work.is_bellmans = bits & 1 && on->curve == CURVE_BLS12_381;
    work.has_msm = bits & 2;
    work.has_ntt = bits & 4;
    mock_library_reset();
    mock.lacks_g2 = bits & 8;
    mock.lacks_inverse = bits & 16;
    mock.msm.flags = mock.ntt.flags = bits & 32 ? ASSAY_GPU | ASSAY_CARD_MEMORY : 0;
    mock.failure = failures[choose(&on->input, COUNT_OF(failures))];
    theirs[0] = theirs[1] = *on->stages;
    if (work.has_msm)
        adopt(theirs, EXPORT_MSM, &on->why);
    if (work.has_ntt)
        adopt(theirs, EXPORT_NTT, &on->why);
    work.options.guests = guest_kernels_of(&theirs[on->curve], on->stages);
    expect(sweep(&on->input, make_key, &work, &on->why), &on->why);
    if (work.has_ntt && mock.lacks_inverse && !work.has_msm && !work.is_bellmans)
        expect_refused(prove(&work, &on->why), STATUS_UNAVAILABLE, "forward and inverse", &on->why);
    else
        expect(sweep(&on->input, prove, &work, &on->why), &on->why);
    for (ntt_kind kind = 0; kind < NTT_KINDS && work.has_ntt && !mock.lacks_inverse; kind++)
        expect(
            ref_ntt_check_edges(&on->oracle->scalars, theirs[on->curve].ntt, 3, kind, 1, &on->why),
            &on->why);
    zkey_free(&work.key);
    statement_free(&work.claim);
}

void misuse_library(subject *on, rng *generator) {
    void *const functions[] = {&mock.msm.open,  &mock.msm.load, &mock.msm.run,
                               &mock.msm.close, &mock.ntt.open, &mock.ntt.load,
                               &mock.ntt.run,   &mock.ntt.read, &mock.ntt.close};
    static stage_tables theirs[CURVE_COUNT];
    const lc_table *container;
    reason *why = &on->why;
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        mock_library_reset();
        memset(functions[i], 0, sizeof mock.msm.open);
        expect_refused(library_stages(theirs, THIS_PROGRAM, i < 4 ? EXPORT_MSM : EXPORT_NTT, why),
                       STATUS_BAD_INPUT, "lacks one of its functions", why);
    }
    assay_exported_msm.abi += rng_below(generator, 2) ? 1 : -1;
    expect_refused(library_stages(theirs, THIS_PROGRAM, EXPORT_MSM, why), STATUS_BAD_INPUT,
                   "rebuild it", why);
    expect_refused(library_container(&container, THIS_PROGRAM, why), STATUS_UNAVAILABLE,
                   "its MSM, and no container", why);
    expect_refused(library_stages(theirs, "libm.so.6", EXPORT_NTT, why), STATUS_BAD_INPUT,
                   "exports no container, MSM or NTT", why);
    expect_refused(library_stages(theirs, "/dev/null", EXPORT_NTT, why), STATUS_BAD_INPUT,
                   "cannot load /dev/null", why);
}
