// prove, verify and unsafe-setup, as a user runs them.
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "groth16/circom/examples.h"
#include "groth16/circom/zkey.h"
#include "testing/run.h"

#define PROVE "\"$ASSAY\" prove "
#define VERIFY "\"$ASSAY\" verify "
#define PROVE_CHAIN PROVE "chain.zkey chain.wtns p.json i.json"
#define SNARKJS "build/node/node_modules/.bin/snarkjs"

// The scratch folder starts as a copy of BN254's examples, with BLS12-381's in other/.
static void open_examples(void) {
    char path[PATH_MAX];
    scratch_open();
    cr_assert(realpath("corpus/circuits", path));
    setenv("CIRCUITS", path, 1);
    outcome ran = run_shell("cp \"$CIRCUITS\"/bn254/* . && cp -r \"$CIRCUITS\"/bls12_381 other");
    ASSERT_STATUS(ran, 0);
}

TestSuite(prove, .init = open_examples, .fini = scratch_close);

static void assert_refused(const char *command, int exit_status, const char *words) {
    outcome ran = run_shell(command);
    ASSERT_STATUS(ran, exit_status);
    ASSERT_HAS(ran.err, words);
    ran = run_shell("ls");
    cr_assert(!strstr(ran.out, "\np.json") && !strstr(ran.out, "\ni.json") &&
                  !strstr(ran.out, ".tmp"),
              "%s left\n%s", command, ran.out);
}

Test(prove, proves_on_both_curves_with_fresh_blinding_and_says_where) {
    outcome ran = run_shell("for folder in . other; do cd $folder && " PROVE_CHAIN " && " VERIFY
                            "key.json i.json p.json && cmp i.json public.json && " PROVE
                            "chain.zkey chain.wtns q.json /dev/null --device cpu && "
                            "! cmp -s p.json q.json || exit 9; done");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.err, "on the CPU");
    ASSERT_HAS(ran.out, "The proof is valid");
}

Test(prove, uses_a_gpu_when_there_is_one) {
    outcome ran = run_shell(
        "cp \"$ASSAY\" \"$ASSAY-worker\" . && ! ./assay prove chain.zkey chain.wtns p.json i.json "
        "--device cuda && cp \"$FIXTURES/emulated-cuda.so\" libassay-cuda.so && "
        "./assay prove chain.zkey chain.wtns p.json i.json && " VERIFY "key.json i.json p.json && "
        "./assay prove chain.zkey chain.wtns p.json i.json --device cuda:3,1 && "
        "! ./assay prove chain.zkey chain.wtns p.json i.json --device cuda:0,4");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.err, "the CUDA module is not built");
    ASSERT_HAS(ran.err, "on 2 GPUs");
    ASSERT_HAS(ran.err, "there is no card 4");
    ASSERT_HAS(ran.err, "on the GPU, emulator");
}

Test(prove, snarkjs_takes_our_proofs_and_keys_and_we_take_its_proofs) {
    char snarkjs[PATH_MAX];
    if (CHECKED || !realpath(SNARKJS, snarkjs))
        cr_skip("%s", CHECKED ? "the optimised flavour runs this" : "snarkjs is not installed");
    setenv("SNARKJS", snarkjs, 1);
    outcome ran = run_shell(
        "set -ex; for folder in . other; do cd $folder; " PROVE_CHAIN "\n"
        "\"$SNARKJS\" groth16 verify key.json i.json p.json\n"
        "sed 's/\"7\"/\"8\"/' i.json > altered.json\n"
        "if \"$SNARKJS\" groth16 verify key.json altered.json p.json; then exit 9; fi\n"
        "\"$ASSAY\" unsafe-setup chain.r1cs ours.zkey ours.json\n"
        "\"$SNARKJS\" groth16 prove ours.zkey chain.wtns p.json i.json\n"
        "\"$SNARKJS\" groth16 verify ours.json i.json p.json\n" VERIFY "ours.json i.json p.json\n"
        "done");
    ASSERT_STATUS(ran, 0);
}

Test(prove, a_witness_that_does_not_hold_gives_no_proof) {
    assert_refused(
        "printf '\\11' | dd of=chain.wtns bs=1 seek=300 conv=notrunc 2>/dev/null; " PROVE_CHAIN, 1,
        "chain.wtns does not satisfy the circuit of chain.zkey");
    outcome ran = run_shell("echo old > p.json; " PROVE_CHAIN "; cat p.json");
    cr_assert_str_eq(ran.out, "old\n");
}

Test(prove, a_damaged_key_is_not_blamed_on_the_witness) {
    cursor whole = example_file(&bn254_cpu, "chain.zkey");
    key_file opened;
    reason why;
    ASSERT_OK(zkey_open(&opened, "key", whole, cpu_curves, &why));
    assert_refused(
        text_format(
            "printf abcd | dd of=chain.zkey bs=1 seek=%td conv=notrunc 2>/dev/null; " PROVE_CHAIN,
            opened.index.bodies[ZKEY_H].at - whole.at),
        2, "chain.zkey is damaged: it has a point that is not on the curve");
}

Test(prove, files_that_do_not_belong_are_named) {
    static const char *const cases[][2] = {
        {PROVE "chain.zkey other/chain.wtns p.json i.json",
         "chain.zkey is on bn254, but other/chain.wtns is on bls12_381"},
        {PROVE "chain.zkey secret.wtns p.json i.json",
         "chain.zkey has 70 wires, but secret.wtns has 3 values"},
        {PROVE "chain.wtns chain.zkey p.json i.json",
         "chain.wtns should be a .zkey file, but it is a .wtns file"},
        {"cp chain.zkey k; printf '\\2' | dd of=k bs=1 seek=24 conv=notrunc 2>/dev/null; " PROVE
         "k chain.wtns p.json i.json",
         "k should be a Groth16 key, but it is for PLONK"},
        {"cp chain.wtns w; printf '\\126\\245\\54\\232\\136\\145\\253\\22' | dd of=w bs=1 seek=52 "
         "conv=notrunc 2>/dev/null; " PROVE "chain.zkey w p.json i.json",
         "w is over BLS12-377"},
        {": > k; " PROVE "k chain.wtns p.json i.json", "k should be a .zkey file, but it is empty"},
        {"echo 'version https://git-lfs.github.com/spec/v1' > k; " PROVE
         "k chain.wtns p.json i.json",
         "k should be a .zkey file, but it is a Git LFS pointer"},
        {"head -c 2000 chain.zkey > k; " PROVE "k chain.wtns p.json i.json",
         "k is cut short: section 4 (the coefficients)"},
        {"{ head -c 12 chain.wtns; head -c 99 /dev/zero; } > w; " PROVE
         "chain.zkey w p.json i.json",
         "w is damaged: it has only zeros where a section should start"},
        {"head -c 200 chain.wtns > w; " PROVE "chain.zkey w p.json i.json",
         "w is cut short: section 2 (the values)"},
        {"cp chain.zkey k; printf '\\377' | dd of=k bs=1 seek=115 conv=notrunc 2>/dev/null; " PROVE
         "k chain.wtns p.json i.json",
         "k promises 273804169600 bytes in section 5"},
        {PROVE "chain.zkey chain.wtns chain.wtns i.json", "would overwrite the input chain.wtns"},
        {PROVE "chain.zkey chain.wtns p.json ./p.json", "would overwrite the other output"},
        {PROVE "chain.zkey chain.wtns p.json none/i.json", "cannot write none/i.json"},
        {PROVE "chain.zkey chain.wtns p.json /dev/full", "cannot write /dev/full"},
        {PROVE "chain.zkey chain.wtns p.json", "prove takes 4 files"},
        {PROVE_CHAIN " --device gpu", "cuda"},
        {VERIFY "key.json proof.json public.json",
         "proof.json should be a list of public values, but it is a proof"},
        {VERIFY "chain.zkey public.json proof.json",
         "should be a verification key in JSON, but it is a .zkey file"},
        {VERIFY "key.json public.json other/proof.json",
         "the key is on bn128, but other/proof.json is on bls12381"},
        {"sed s/groth16/plonk/ key.json > k; " VERIFY "k public.json proof.json",
         "k should be for groth16, but it is for plonk"},
        {"sed s/bn128/bls12377/ key.json > k; " VERIFY "k public.json proof.json",
         "k is on bls12377; only"},
        {"sed 's/\"nPublic\": 2/\"nPublic\": 9/' key.json > k; " VERIFY "k public.json proof.json",
         "has nPublic 9, but 3 points"},
        {"head -c 300 proof.json > q; " VERIFY "key.json public.json q", "q is cut short"},
        {": > q; " VERIFY "key.json public.json q", "q should be a proof in JSON, but it is empty"},
        {"echo '[\"1 2\", \"3\"]' > q; " VERIFY "key.json q proof.json",
         "value 0 has something other than a whole number"},
        {"sed 's/\"1\"/\"2\"/' proof.json > q; " VERIFY "key.json public.json q",
         "pi_a should be a point"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(cases[i][0], 2, cases[i][1]);
}

Test(prove, altered_proofs_and_public_values_are_invalid) {
    // The second is 7 + r, which would pass if it were reduced.
    static const char *const cases[][3] = {
        {"s/\"7\"/\"8\"/", "", "does not hold"},
        {"s/\"7\"/"
         "\"21888242871839275222246405745257275088548364400416034343698204186575808495624\"/",
         "", "value 1 is out of range"},
        {"s/\"7\"/\"7\", \"0\"/", "", "takes 2 public values, but there are 3"},
        {"", "s/pi_a/pi_x/; s/pi_c/pi_a/; s/pi_x/pi_c/", "does not hold"},
        {"", "3s/\"[0-9]*\"/\"5\"/", "pi_a is not on the curve"},
        {"", "3s/\"/\"999/", "pi_a is out of range"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_refused(text_format("sed '%s' public.json > a; sed '%s' proof.json > b; " VERIFY
                                   "key.json a b",
                                   cases[i][0], cases[i][1]),
                       1, cases[i][2]);
}

Test(prove, json_reads_as_people_save_it) {
    static const char *const savers[] = {
        "printf '\\357\\273\\277'; sed 's/$/\\r/' $f; printf '\\0\\0\\0'",
        "sed '1s/{/{\"note\": [1, {}],/; s/bn128/BN-254/; s/\"7\"/7/; s/\"1\"/\"0x1\"/' $f",
    };
    for (size_t i = 0; i < COUNT_OF(savers); i++) {
        outcome ran = run_shell(text_format(
            "for f in key.json public.json proof.json; do { %s; } > saved.$f; done; " VERIFY
            "saved.key.json saved.public.json saved.proof.json",
            savers[i]));
        ASSERT_STATUS(ran, 0);
    }
}

// Its key is mostly points at infinity.
Test(prove, a_circuit_may_have_no_public_values_and_its_key_is_marked_unsafe) {
    outcome ran = run_shell("\"$ASSAY\" unsafe-setup secret.r1cs s.zkey s.json && " PROVE
                            "s.zkey secret.wtns p.json i.json && " VERIFY "s.json i.json p.json && "
                            "cat i.json && head -2 s.json && grep -ac UNSAFE s.zkey");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "[]{\n \"unsafe\": ");
    ASSERT_HAS(ran.err, "s.zkey is UNSAFE");
    ASSERT_HAS(ran.err, "s.json is UNSAFE");
}

Test(prove, a_proof_replaces_only_a_proof) {
    static const char *const outputs[] = {"key.json p.json", "p.json key.json", "chain.r1cs p.json",
                                          "public.json proof.json"};
    const char *prove = "\"$ASSAY\" prove chain.zkey chain.wtns";
    outcome ran =
        run_shell(text_format("%1$s proof.json public.json && %1$s proof.json public.json "
                              "&& sha256sum *.json *.r1cs >sums",
                              prove));
    ASSERT_STATUS(ran, 0);
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        ran =
            run_shell(text_format("%s %s; s=$?; sha256sum -c sums && exit $s", prove, outputs[i]));
        ASSERT_STATUS(ran, 2);
        ASSERT_HAS(ran.err, "holds something other than");
    }
}

Test(prove, setup_overwrites_its_own_keys_and_no_others) {
    assert_refused("\"$ASSAY\" unsafe-setup chain.r1cs chain.zkey p.json", 2,
                   "chain.zkey holds something other than a proving key from unsafe-setup");
    assert_refused("\"$ASSAY\" unsafe-setup chain.r1cs p.json key.json", 2,
                   "key.json holds something");
    outcome ran = run_shell("for seed in 1 2; do \"$ASSAY\" unsafe-setup secret.r1cs s.zkey s.json "
                            "--seed $seed && cp s.zkey $seed || exit; done; ! cmp -s 1 2 && "
                            "cmp chain.zkey \"$CIRCUITS/bn254/chain.zkey\"");
    ASSERT_STATUS(ran, 0);
}

// Writes a section, whose body is a hole if there are no bytes for it.
static void put_section(int file, uint32_t id, const void *bytes, uint64_t size) {
    cr_assert(write(file, &id, sizeof id) == sizeof id &&
              write(file, &size, sizeof size) == sizeof size);
    if (bytes)
        cr_assert(write(file, bytes, size) == (ssize_t)size);
    else
        cr_assert(ftruncate(file, lseek(file, (off_t)size, SEEK_CUR)) == 0);
}

// The chain's key backwards, after an unknown section of `hole` bytes. Its H is a hole too, unless
// the domain is its own.
static void write_sparse_key(uint64_t hole, uint32_t domain) {
    enum { UNKNOWN = 77, DOMAIN_AT = 80 };
    key_file opened;
    reason why;
    ASSERT_OK(zkey_open(&opened, "key", example_file(&bn254_cpu, "chain.zkey"), cpu_curves, &why));
    int file = open(text_format("%s/chain.zkey", getenv("DIR")), O_WRONLY | O_TRUNC | O_CLOEXEC);
    cr_assert(write(file, "zkey\1\0\0\0\13\0\0\0", 12) == 12);
    put_section(file, UNKNOWN, NULL, hole);
    for (uint32_t id = ZKEY_CEREMONY; id >= ZKEY_PROTOCOL; id--) {
        cursor body = opened.index.bodies[id];
        char *bytes = memcpy(arena_alloc(body.left, 1), body.at, body.left);
        if (id == ZKEY_HEADER)
            memcpy(bytes + DOMAIN_AT, &domain, sizeof domain);
        bool grown = id == ZKEY_H && domain != 1U << opened.shape.log_n;
        put_section(file, id, grown ? NULL : bytes, grown ? (uint64_t)domain * 64 : body.left);
    }
    close(file);
}

Test(prove, sections_may_come_in_any_order_beyond_4_gib_and_off_alignment) {
    write_sparse_key((UINT64_C(5) << 30) + 1, 128);
    outcome ran = run_shell(PROVE_CHAIN " && " VERIFY "key.json i.json p.json");
    ASSERT_STATUS(ran, 0);
}

Test(prove, too_little_memory_says_how_much_is_needed_and_free) {
    if (HAVE_ASAN)
        cr_skip("AddressSanitizer cannot start under a limit on addresses");
    write_sparse_key(0, 1 << 24);
    assert_refused("ulimit -v 2000000; " PROVE_CHAIN " --device cpu 2> said; status=$?; "
                   "sed 's/and [0-9]* MiB/and N MiB/' said >&2; exit $status",
                   2, "proving with chain.zkey needs 4097 MiB of host memory, and N MiB are free");
}

Test(prove, the_case_takes_a_users_key_and_gates_its_witness) {
    outcome ran = run_assay("check prover/prove --variants cpu --set key=other/chain.zkey --set "
                            "witness=other/chain.wtns");
    ASSERT_STATUS(ran, 0);
    cr_assert_str_eq(text_at(variant_at(ran, 0, 0), "gate"), "pass");
    run_shell("printf '\\11' | dd of=chain.wtns bs=1 seek=300 conv=notrunc");
    ran =
        run_assay("run prover/prove --variants cpu --set key=chain.zkey --set witness=chain.wtns");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "reason"), "does not satisfy");
    ran = run_assay("check prover/prove --set key=chain.zkey");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "a key and a witness go together");
}

Test(prove, the_scoreboard_gives_no_time_without_a_gpu) {
    outcome ran =
        run_shell("cp \"$ASSAY\" \"$ASSAY-worker\" . && ./assay scoreboard --json r.json");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.out, "Gate: 0 passed, 0 failed, 12 skipped");
    ASSERT_HAS(ran.out, "G1 MSM 2^24                    skipped\n");
    cr_assert_str_eq(text_at(variant_at(ran, 9, 0), "gate"), "skipped");
}

// Under this limit no row's input can be built, so the peer is skipped as soon as it is tried.
Test(prove, the_scoreboard_races_a_peer_in_the_rows_that_it_can_run) {
    if (HAVE_ASAN)
        cr_skip_test("ASan cannot start under a limit on the address space");
    outcome ran = run_shell(
        "cp \"$ASSAY\" \"$ASSAY-worker\" \"$FIXTURES/stages.so\" . && ulimit -v 120000 && "
        "./assay scoreboard --variants ./stages.so --json r.json");
    ASSERT_HAS(ran.out, "assay  ./stages.so\n");
    ASSERT_HAS(ran.out, "forward NTT 2^24               skipped      skipped\n");
    cr_assert_str_eq(text_at(variant_at(ran, 0, 1), "name"), "./stages.so");
    cr_assert_null(json_at(ran.results, "cases/9/variants/1"));
}

Test(prove, the_scoreboard_refuses_what_is_no_peer) {
    assert_refused("\"$ASSAY\" scoreboard --variants ./chain.zkey", 2,
                   "./chain.zkey is not the path of a library that exports an MSM or an NTT");
}
