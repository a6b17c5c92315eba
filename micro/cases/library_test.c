// Users' libraries as variants, and the examples in docs/examples.
#include "base/check.h"
#include "testing/run.h"

USER_SUITE(libraries);

#define STAGES "\"$FIXTURES/stages.so\""
#define CHAIN "\"$KEPT/../../corpus/circuits/bls12_381/chain"
#define SMALL_KEY "--set key=" CHAIN ".zkey\" --set witness=" CHAIN ".wtns\""

static const char *gate_of(outcome ran, size_t variant) {
    return text_at(variant_at(ran, 0, variant), "gate");
}

static void assert_refused_a_time(outcome ran, size_t variant, const char *words) {
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(text_at(variant_at(ran, 0, variant), "reason"), words);
    cr_assert_null(json_at(variant_at(ran, 0, variant), "ns_per_unit"));
}

Test(libraries, containers_in_c_and_cxx_give_the_reference_digest) {
    outcome ran =
        run_assay("check lc/sha256 --timeout 100 --variants \"$EXAMPLES/container.so:presize=1,"
                  "$EXAMPLES/by_value.so,$EXAMPLES/map.so\"");
    ASSERT_STATUS(ran, 0);
    for (size_t i = 0; i < 3; i++)
        cr_assert_str_eq(text_at(variant_at(ran, 0, i), "digest"), "2e9974803fa74b94");
    cr_assert(number_at(variant_at(ran, 0, 0), "facts/allocations") > 0);
}

Test(libraries, a_wrong_container_gets_no_time) {
    outcome ran = run_assay("run lc/build --time 0.01 --timeout 100 --variants "
                            "\"$EXAMPLES/map.so,$EXAMPLES/map.so:FAULT=overwrite\"");
    assert_refused_a_time(ran, 1, "in clause 'scripts'");
    cr_assert(number_at(variant_at(ran, 0, 0), "ns_per_unit") > 0);
}

Test(libraries, the_example_msm_gives_our_sum_and_skips_what_it_lacks) {
    outcome ran =
        run_assay("check prover/msm --set log_n=5 --set curve=bls12_381,bn254 --timeout 100 "
                  "--variants \"cpu,$EXAMPLES/msm.so:WINDOW=4\"");
    ASSERT_STATUS(ran, 0);
    cr_assert_str_eq(gate_of(ran, 1), "pass");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "digest"),
                     text_at(variant_at(ran, 0, 1), "digest"));
    ASSERT_HAS(text_at(variant_at(ran, 1, 1), "reason"), "does not support");
}

Test(libraries, wrong_stages_get_no_time) {
    outcome ran = run_assay(
        "run prover/msm --set log_n=4 --time 0.01 --timeout 100 --variants " STAGES "," STAGES
        ":FAULT=last-point," STAGES ":FAULT=reported," STAGES ":FAULT=no-device");
    assert_refused_a_time(ran, 1, "wrong sum");
    assert_refused_a_time(ran, 2, "its `open` reported a failure");
    ASSERT_HAS(ran.out, "the abacus broke");
    cr_assert_str_eq(gate_of(ran, 3), "skipped");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "workers"), "fresh");
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), HAVE_ASAN ? "binaries/1/path" : "binaries/2/path"),
               "stages.so");
}

Test(libraries, an_msm_serves_in_a_whole_proof) {
    outcome ran = run_assay(
        "run prover/prove " SMALL_KEY " --time 0.01 --timeout 100 --variants cpu," STAGES "," STAGES
        ":FAULT=g1-only," STAGES ":FAULT=last-point," STAGES ":FAULT=unsupported");
    assert_refused_a_time(ran, 3, "pi_a is not");
    for (size_t i = 1; i <= 2; i++) {
        cr_assert_str_eq(text_at(variant_at(ran, 0, i), "digest"),
                         text_at(variant_at(ran, 0, 0), "digest"));
        cr_assert_eq(json_at(variant_at(ran, 0, i), "facts/g2_is_ours") != NULL, i == 2);
        cr_assert(number_at(variant_at(ran, 0, i), "phases/msm_h") > 0);
    }
    cr_assert_str_eq(gate_of(ran, 4), "skipped");
}

static bool has_figure(outcome ran, size_t variant, const char *path) {
    return number_at(variant_at(ran, 0, variant), path) > 0;
}

Test(libraries, an_ntt_serves_in_a_whole_proof) {
    outcome ran =
        run_assay("run prover/prove " SMALL_KEY " --time 0.01 --timeout 100 --variants " STAGES
                  ":use=ntt," STAGES ":FAULT=forward-only," STAGES ":FAULT=idle," STAGES
                  ":FAULT=idle:use=msm," STAGES ":FAULT=forward-only:use=ntt");
    cr_assert(has_figure(ran, 0, "phases/ntt") && has_figure(ran, 1, "facts/ntt_is_ours"));
    assert_refused_a_time(ran, 2, "pi_c is not");
    cr_assert_str_eq(gate_of(ran, 3), "pass");
    ASSERT_HAS(text_at(variant_at(ran, 0, 4), "reason"), "needs forward and inverse NTTs");
}

// The emulated card's memory is the host's, so the CPU's kernels can stand for a GPU's.
#define ON_EMULATOR                                                                                \
    "cp \"$ASSAY\" \"$ASSAY-worker\" . && cp \"$FIXTURES/emulated-cuda.so\" libassay-cuda.so && "  \
    "./assay "

Test(libraries, kernels_on_a_gpu_have_the_rest_of_the_proof_there) {
    outcome ran = run_shell(
        ON_EMULATOR
        "check prover/pipeline --set circuit=poseidon --set arity=2 --set hashes=1 --set proofs=1 "
        "--set curve=bn254 --count 1 --timeout 100 --json r.json --variants " STAGES
        ":FAULT=gpu," STAGES ":FAULT=card," STAGES ":FAULT=gpu:rest=cpu," STAGES
        ":FAULT=idle:rest=cuda");
    for (size_t i = 0; i < 3; i++) {
        cr_assert_str_eq(gate_of(ran, i), "pass");
        cr_assert_eq(json_at(variant_at(ran, 0, i), "facts/card_mib") != NULL, i < 2);
    }
    assert_refused_a_time(ran, 3, "pi_c is not");
}

Test(libraries, what_a_library_leaves_is_planned_for_on_the_gpu) {
    outcome ran = run_shell(ON_EMULATOR "check prover/prove " SMALL_KEY
                                        " --timeout 100 --json r.json --variants " STAGES
                                        ":FAULT=g1-only:rest=cuda");
    ASSERT_STATUS(ran, 0);
    cr_assert(has_figure(ran, 0, "facts/g2_is_ours") && has_figure(ran, 0, "facts/card_mib"));
}

Test(libraries, an_ntt_races_ours_and_may_ask_to_stay_resident) {
    outcome ran =
        run_assay("run prover/ntt --set log_n=6 --set transform=inverse --time 0.01 --timeout 100 "
                  "--variants cpu," STAGES ":FAULT=gpu," STAGES ":FAULT=idle");
    assert_refused_a_time(ran, 2, "are not the polynomial's");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 1), "workers"), "resident");
    cr_assert(json_is_true(json_at(variant_at(ran, 0, 1), "separate_build")));
}

Test(libraries, what_cannot_be_used_is_refused_with_its_cause) {
    static const char *const mistakes[][2] = {
        {"prover/ntt --variants " STAGES ":FAULT=version",
         "version 2 of assay.h, and this is version 1"},
        {"prover/msm --variants " STAGES ":FAULT=incomplete", "lacks one of its functions"},
        {"prover/ntt --variants \"$EXAMPLES/msm.so\"", "does not export assay_exported_ntt"},
        {"prover/quotient --variants " STAGES, "has no place for the library"},
        {"lc/sha256 --variants \"$EXAMPLES/map.so:presize=7\"", "presize takes 0 to 1"},
        {"lc/sha256 --variants ./none.so", "cannot read ./none.so"},
        {"lc/sha256 --variants assay_exported_container", "has no variant"},
        {"lc/sha256 --load " STAGES, "write --variants"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        outcome ran = run_assay(text_format("check %s", mistakes[i][0]));
        ASSERT_STATUS(ran, 2);
        ASSERT_HAS(ran.err, mistakes[i][1]);
    }
}

Test(libraries, each_goes_only_to_the_cases_that_it_is_for) {
    outcome ran = run_shell("\"$ASSAY\" check --set log_n=2 --count 1 " SMALL_KEY
                            " --variants \"$EXAMPLES/msm.so\" --json r.json");
    ASSERT_STATUS(ran, 0);
    cr_assert_eq(json_array_size(json_at(ran.results, "cases")), 2);
    cr_assert_str_eq(text_at(ran.results, "cases/0/name"), "prover/msm");
    cr_assert_str_eq(text_at(ran.results, "cases/1/name"), "prover/prove");
    ran = run_shell("\"$ASSAY\" check --count 1 --variants \"$EXAMPLES/malloc.so\"");
    // Under ASan no allocator can be preloaded, so every case is skipped.
    ASSERT_STATUS(ran, HAVE_ASAN ? 2 : 0);
    ASSERT_HAS(ran.out, "alloc/fixed");
    ASSERT_LACKS(ran.out, "prover/");
    ASSERT_LACKS(ran.out, "lc/");
}

Test(libraries, two_builds_of_a_case_race_each_other) {
    outcome ran = run_shell(
        "build() { sed \"$2\" \"$KEPT/../../docs/examples/case.c\" | $3 -O2 -shared -fPIC "
        "-I\"$EXAMPLES/../include\" - -o $1.so; }; build old '' 'gcc -x c' && "
        "build new 's/word >>= 1/word \\/= 2/' 'g++ -std=c++20 -x c++' && "
        "build wrong 's/word >>= 1/word >>= 2/' 'gcc -x c' && \"$ASSAY\" run mine/bits --time 0.01 "
        "--json r.json --variants ./wrong.so,./old.so,./new.so,./wrong.so:variant=clearing");
    assert_refused_a_time(ran, 0, "it counted");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 1), "binaries/1/path"), "./old.so");
    cr_assert(json_is_true(json_at(variant_at(ran, 0, 2), "separate_build")));
    cr_assert_str_eq(gate_of(ran, 3), "pass");
    ran = run_shell("cp old.so same.so; \"$ASSAY\" check mine/bits --load old.so --variants "
                    "./old.so,./same.so,./old.so:variant=clering");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "did you mean clearing?");
    ran = run_shell("\"$ASSAY\" check mine/bits --variants ./old.so,./same.so");
    ASSERT_HAS(ran.err, "identical bytes");
}

#if !HAVE_ASAN
Test(libraries, the_example_allocator_keeps_the_whole_contract) {
    outcome ran =
        run_assay("check alloc/fixed --quick --timeout 100 --variants \"$EXAMPLES/malloc.so\"");
    ASSERT_STATUS(ran, 0);
    cr_assert_str_eq(gate_of(ran, 0), "pass");
}
#endif
