#include "curves/curves.h"
#include "groth16/sample.h"
#include "testing/run.h"

USER_SUITE(lc_cases);

Test(lc_cases, sha256_reports_the_reference_digest) {
    outcome ran = run_assay(
        "check lc/sha256 --variants inline2:moves=place:presize=1,compiled:huge_pages=0:growth=2 "
        "--set threads=2 --timeout 100");
    ASSERT_STATUS(ran, 0);
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "digest"), "2e9974803fa74b94");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 1), "digest"), "2e9974803fa74b94");
}

Test(lc_cases, small_cases_agree_across_containers) {
    outcome ran =
        run_assay("run 'lc/[beim]*' --variants vec,arena --set terms=9 --time 0.01 --timeout 100");
    ASSERT_STATUS(ran, 0);
    for (size_t i = 0; i < 4; i++) {
        cr_assert_str_not_empty(text_at(variant_at(ran, i, 0), "digest"));
        cr_assert_str_eq(text_at(variant_at(ran, i, 0), "digest"),
                         text_at(variant_at(ran, i, 1), "digest"));
    }
}

#if !HAVE_ASAN
Test(lc_cases, a_circuit_that_cannot_fit_is_skipped_before_the_model_runs) {
    outcome ran = run_shell("ulimit -v 4000000; \"$ASSAY\" check lc/sha256 --set blocks=5000 "
                            "--variants vec --json r.json");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "gate"), "skipped");
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "reason"), "this case needs");
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "reason"), "ulimit -v");
}
#endif

Test(lc_cases, a_circuit_without_rows_passes_and_gets_no_time) {
    sample_file full = sample_r1cs(&bn254_cpu.scalars), wtns = sample_wtns(&bn254_cpu.scalars, 33),
                r1cs = {"r1cs", 4};
    full.bytes[SAMPLE_ROWS_AT] = 0;
    SAMPLE_WORDS(&r1cs, 1, 2, 2, 0, 0);
    sample_put(&r1cs, full.bytes + SAMPLE_PRIME_AT - 16, full.size - (SAMPLE_PRIME_AT - 16));
    write_scratch_file("c.r1cs", r1cs.bytes, r1cs.size);
    write_scratch_file("c.wtns", wtns.bytes, wtns.size);
    outcome ran = run_assay("run lc/r1cs --variants compiled --set file=c.r1cs --timeout 100");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "gate"), "pass");
    cr_assert_null(json_object_get(variant_at(ran, 0, 0), "ns_per_unit"));
    ASSERT_HAS(ran.out, "no constraint to measure");
}

Test(lc_cases, r1cs_finds_its_witness_and_names_a_row_that_fails) {
    sample_file r1cs = sample_r1cs(&bn254_cpu.scalars), good = sample_wtns(&bn254_cpu.scalars, 33),
                bad = sample_wtns(&bn254_cpu.scalars, 34);
    write_scratch_file("a, b.r1cs", r1cs.bytes, r1cs.size);
    const char *check = "check lc/r1cs --variants arena --set 'file=a, b.r1cs' --timeout 100";
    outcome ran = run_assay(check);
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "has no witness");
    write_scratch_file("witness.wtns", good.bytes, good.size);
    ran = run_assay(check);
    ASSERT_STATUS(ran, 0);
    write_scratch_file("a, b.wtns", bad.bytes, bad.size);
    ran = run_assay(check);
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.out, "row 0 of 1");
}

Test(lc_cases, a_netlist_has_one_digest_in_every_container_and_as_a_packed_witness) {
    outcome ran =
        run_shell("\"$ASSAY\" filecoin vanilla window-post --sector-size 2KiB --miner-id 7 "
                  "-o post.json && \"$ASSAY\" run lc/window_post --set input=post.json "
                  "--set miner_id=7 --variants arena,compiled,compiled:rows=0:threads=1 "
                  "--time 0.01 --timeout 100 --json r.json");
    ASSERT_STATUS(ran, 0);
    for (size_t i = 0; i < 3; i++) {
        cr_assert_str_not_empty(text_at(variant_at(ran, 0, i), "digest"));
        cr_assert_str_eq(text_at(variant_at(ran, 0, i), "digest"),
                         text_at(variant_at(ran, 0, 0), "digest"));
    }
    ran = run_assay("check lc/window_post --set input=post.json --set sector_size=32GiB "
                    "--variants compiled");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "post.json is of a 2KiB sector, not 32GiB");
    ran = run_assay("check prover/prove --set sector_size=32GiB --variants cpu");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "the circuit sha256 has no parameter sector_size");
}

#if !HAVE_ASAN
Test(lc_cases, a_partition_that_cannot_fit_is_skipped_with_its_size) {
    outcome ran = run_shell("ulimit -v 1000000; \"$ASSAY\" check lc/snap --set sector_size=8MiB "
                            "--variants vec --json r.json");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "gate"), "skipped");
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "reason"), "this case needs 1");
}
#endif
