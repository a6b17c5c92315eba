// filecoin setup, prove and verify, as a user runs them.
#include <limits.h>
#include <stdlib.h>

#include "testing/run.h"

#define FILECOIN "\"$ASSAY\" filecoin "
#define SETUP FILECOIN "setup window-post --sector-size 2KiB --params keys"
#define PROVE FILECOIN "prove window-post post.json --params keys -o made"
#define VERIFY FILECOIN "verify window-post post.json made --params keys"
// Changes the byte at an offset of a file.
#define DEFINE_FLIP                                                                                \
    "flip() { dd if=$1 bs=1 skip=$2 count=1 status=none | LC_ALL=C tr '\\0-\\377' "                \
    "'\\1-\\377\\0' | dd of=$1 bs=1 seek=$2 conv=notrunc status=none; }; "
#define WINDOW_2KIB "0170db1f394b35d995252228ee359194b13199d259380541dc529fb0099096b0"
#define WINDOW_8MIB "5294475db5237a2e83c3e52fd6c2b03859a1831d45ed08c4f35dbf9a803165a9"
#define WINNING_2KIB "3ea05428c9d11689f23529cde32fd30aabd50f7d2c93657c1d3650bca3e8ea9e"
#define KEY "keys/v28-proof-of-spacetime-fallback-merkletree-poseidon_hasher-8-0-0-"
#define PARAMS KEY WINDOW_2KIB ".params"
#define VK KEY WINDOW_2KIB ".vk"
// Another point in alpha's place makes it anyone's key.
#define DEFINE_UNMARK "unmark() { dd if=$1 of=$1 bs=96 skip=1 count=1 conv=notrunc status=none; }; "

static void open_with_key(void) {
    char path[PATH_MAX];
    scratch_open();
    cr_assert(realpath("corpus/circuits/bls12_381", path));
    setenv("CIRCOM", path, 1);
    outcome ran =
        run_shell(FILECOIN "vanilla window-post --sector-size 2KiB -o post.json && " SETUP);
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.err, "is UNSAFE");
}

TestSuite(filecoin_prove, .init = open_with_key, .fini = scratch_close);

static void assert_says(const char *command, int exit_status, const char *words) {
    outcome ran = run_shell(command);
    ASSERT_STATUS(ran, exit_status);
    ASSERT_HAS(ran.err, words);
}

static void assert_refused(const char *command, int exit_status, const char *words) {
    assert_says(command, exit_status, words);
    cr_assert_str_eq(run_shell("find . -name 'made*' -o -name draft").out, "", "%s", command);
}

Test(filecoin_prove, proofs_are_fresh_and_verify_under_the_vk_alone_until_they_are_altered) {
    assert_says(PROVE " && cp made first && echo ceremony >> " PARAMS " && " PROVE
                      " --device cpu --isa best && ! cmp made first && test $(wc -c < made) = 192",
                0, "is UNSAFE");
    outcome ran = run_shell("rm keys/*.params && " VERIFY);
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "The proof is valid");
    ASSERT_HAS(ran.err, "is UNSAFE");
    assert_says(VERIFY " --randomness $(printf '01%.0s' $(seq 32))", 1, "does not hold");
    assert_says("{ head -c 144 made; tail -c 48 first; } > mixed && mv mixed made && " VERIFY, 1,
                "partition 0: its equation does not hold");
    assert_says(DEFINE_FLIP "cp first made && flip made 100 && " VERIFY, 1, "pi_b is not");
    assert_says("head -c 191 first > made && " VERIFY, 1, "191 bytes, and the input needs 192");
    assert_says("cat first first > made && " VERIFY, 1, "384 bytes, and the input needs 192");
    assert_says(": > made && " VERIFY, 1, "0 bytes");
    assert_says("cp \"$CIRCOM/key.json\" made && " VERIFY, 2, "a Filecoin proof, but it is JSON");
}

Test(filecoin_prove, partitions_that_are_proved_apart_make_one_proof) {
    assert_says(FILECOIN "vanilla window-post --sector-size 2KiB --sectors 3 -o post.json && " PROVE
                         " --partition 0 && mv made first && " PROVE
                         " --partition 1 && mv made second && cat first second > made && " VERIFY,
                0, "1 partition in");
    assert_refused("rm made && " PROVE " --partition 2", 2, "no partition 2; its last is 1");
}

Test(filecoin_prove, a_wrong_input_or_output_is_refused) {
    assert_refused(PROVE " --randomness $(printf '01%.0s' $(seq 32))", 1, "challenge");
    assert_refused(PROVE " --registered-proof Stacked", 2, "Stacked");
    assert_refused(PROVE " --isa neon", 2, "portable or adx");
    assert_refused(FILECOIN "prove '' post.json --params keys -o made", 2, "porep or window-post");
    assert_refused(PROVE " --device tpu", 2, "auto");
    assert_refused(FILECOIN "prove window-post \"$CIRCOM/chain.wtns\" --params keys -o made", 2,
                   "wtns");
    assert_refused(FILECOIN "prove window-post post.json -o made", 2, "--params DIR");
    assert_refused(FILECOIN "prove window-post post.json --params keys -o post.json", 2,
                   "would overwrite the input");
    assert_refused(FILECOIN "prove window-post post.json --params keys -o " VK, 2,
                   "something other than a Filecoin proof");
}

Test(filecoin_prove, a_missing_or_other_key_is_named_with_the_file_that_is_wanted) {
#define PROVE_OTHER FILECOIN "prove window-post other.json --params keys -o made"
#define PROVE_WINNING FILECOIN "prove winning-post winning.json --params keys -o made"
    outcome ran =
        run_shell(FILECOIN "vanilla window-post --sector-size 8MiB -o other.json && " FILECOIN
                           "vanilla winning-post --sector-size 2KiB -o winning.json");
    ASSERT_STATUS(ran, 0);
    assert_refused(PROVE_OTHER, 2,
                   WINDOW_8MIB ".params, which is missing; the folder has such files only for "
                               "window-post at 2KiB");
    assert_refused(FILECOIN "verify window-post post.json /dev/null --params none", 2, "/dev/null");
    assert_refused(": > empty && " FILECOIN "verify window-post post.json empty --params none", 2,
                   WINDOW_2KIB ".vk, which is missing; so is the folder");
    assert_refused("cp " VK " " KEY WINDOW_8MIB ".vk && " FILECOIN
                   "verify window-post other.json empty --params keys",
                   2, "for window-post at 8MiB, but it is one for window-post at 2KiB");
    assert_refused(DEFINE_UNMARK "unmark " PARAMS " && cp " PARAMS " " KEY WINDOW_8MIB
                                 ".params && " PROVE_OTHER,
                   2,
                   WINDOW_8MIB ".params should be the key for window-post at 8MiB, but it is one "
                               "for window-post at 2KiB\n");
    assert_refused("cp " PARAMS " " KEY WINNING_2KIB ".params && " PROVE_WINNING, 2,
                   "for winning-post at 2KiB, but it is one for window-post at 2KiB\n");
}

Test(filecoin_prove, a_damaged_key_names_the_cause) {
    assert_refused(DEFINE_FLIP "flip " PARAMS " 5000 && " PROVE, 2,
                   "is damaged: it has a point that is not on the curve");
    assert_refused("truncate -s -1 " PARAMS " && " PROVE, 2, "is cut short: its list b2 needs");
    assert_refused("cp " VK " " PARAMS " && " PROVE, 2, "but it is a .vk file");
    assert_refused("cp \"$CIRCOM/chain.zkey\" " PARAMS " && " PROVE, 2, "but it is a .zkey file");
    assert_refused(": > " PARAMS " && " PROVE, 2, "but it is empty");
    assert_says(DEFINE_FLIP ": > made && flip " VK " 1000 && " VERIFY, 2,
                "IC[1] is not on the curve");
    assert_says("truncate -s 900 " VK " && " VERIFY, 2, "is cut short");
    assert_says("cp \"$CIRCOM/key.json\" " VK " && " VERIFY, 2, "but it is JSON");
}

Test(filecoin_prove, setup_replaces_only_its_own_keys_and_only_with_whole_ones) {
    assert_refused(FILECOIN "setup window-post --sector-size 2KiB", 2, "--params DIR");
    assert_refused("cksum keys/* > before && (ulimit -f 2000 && " SETUP " --seed 1)", 2,
                   "File too large");
    assert_refused("cksum keys/* | cmp - before && " SETUP
                   " --seed 1 && ! cksum keys/* | grep -Ff before",
                   0, "wrote");
    assert_refused(DEFINE_UNMARK "unmark " VK " && cksum keys/* > before && " SETUP, 2,
                   ".vk holds something other than a key from");
    ASSERT_STATUS(run_shell("cksum keys/* | cmp - before"), 0);
}

Test(filecoin_prove, an_interrupted_setup_leaves_nothing) {
    outcome ran =
        run_shell(FILECOIN "setup snap --sector-size 2KiB --params new & "
                           "until [ -e new/*.vk.*/draft ] || ! kill -0 $!; do sleep 0.02; done; "
                           "kill $! && ! wait $! && rmdir new");
    ASSERT_STATUS(ran, 0);
}

Test(filecoin_prove, too_little_memory_is_said_at_once) {
    if (HAVE_ASAN)
        cr_skip("AddressSanitizer cannot start under a limit on memory");
    assert_refused("ulimit -d 400000 && " FILECOIN "setup porep --sector-size 2KiB --params keys",
                   2, "making the key for porep at 2KiB needs");
    // The counts are a real key's, and the points are holes.
    assert_refused(
        FILECOIN
        "vanilla porep --sector-size 2KiB -o c1.json && "
        "key=keys/v28-stacked-proof-of-replication-merkletree-poseidon_hasher-8-0-0-sha256_"
        "hasher-032d3138d22506ec0082ed72b2dcba18df18477904e35bafee82b3793b06832f.params && "
        "head -c 864 " VK " | tail -c 768 > $key && head -c 96 " VK " >> $key && "
        "for list in 40:96 4194303:96 2685673:96 2674948:96 685522:96 685522:192; do "
        "count=${list%:*}; "
        "for bits in 24 16 8 0; do printf \"\\\\$(printf %o $((count >> bits & 255)))\"; "
        "done >> $key; truncate -s +$((count * ${list#*:})) $key; done && "
        "ulimit -d 400000 && " FILECOIN "prove porep c1.json --params keys -o made",
        2, "proving porep at 2KiB needs");
}
