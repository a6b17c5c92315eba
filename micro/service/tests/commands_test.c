// assay serve, assay client and prover/service, as a user meets them.
#include <signal.h>

#include "cuda/module.h"
#include "service/tests/harness_testing.h"

DAEMON_SUITE(serving);

#define SERVE "\"$ASSAY\" serve --params keys --listen "

static void assert_refusals(const char *const lines[][2], size_t count) {
    for (size_t i = 0; i < count; i++) {
        const outcome ran = run_shell(lines[i][0]);
        ASSERT_HAS(ran.err, lines[i][1]);
        ASSERT_STATUS(ran, 2);
    }
}

Test(serving, what_cannot_be_served_is_refused_with_its_cause) {
    static const char *const lines[][2] = {
        {"\"$ASSAY\" serve --params keys", "--listen"},
        {SERVE "9820", "not an address"},
        {SERVE "unix-abstract:1", "not an address"},
        {SERVE "0.0.0.0:0", "needs TLS"},
        {SERVE "[::]:0", "needs TLS"},
        {SERVE "0.0.0.0:0 --tls-cert log", "TLS needs all"},
        {SERVE "./e.sock --tls-cert log --tls-key log --tls-ca log", "no CERTIFICATE in PEM"},
        {SERVE "unix:d.sock", "already in use"},
        {SERVE "unix:log", "is no socket"},
        {SERVE "unix:no/d.sock", "No such file"},
        {SERVE "unix:$(printf %0200d 0)", "1 to 107 bytes"},
        {SERVE "./e.sock --params none", "cannot read the folder"},
        {SERVE "./e.sock --memory lots", "--memory takes a size"},
        {SERVE "./e.sock --request-limit 2GiB", "to 2047MiB"},
        {SERVE "./e.sock --preload porep", "there is no circuit 'porep'"},
        {SERVE "./e.sock --device cpu --preload snap-2k", "only for window-post at 2KiB"},
        {SERVE "./e.sock --device cpu --preload wpost-2k --memory 10M", "takes 11 MiB"},
        {"\"$ASSAY\" client status", "give the daemon's address"},
        {"\"$ASSAY\" client ./e.sock status --wait 0.01", "cannot connect to ./e.sock: No such"},
        {CLIENT "stats", "did you mean status"},
        {CLIENT "single porep a b", "at most 4 operands"},
        {CLIENT "single porep", "either an input or --sector-size"},
        {CLIENT "single" SPARSE "--count 2", "single has no use for --count"},
        {CLIENT "single" SPARSE "-o log", "log"},
        {CLIENT "single" SPARSE "--request-id \"$(printf 'a\\nb')\"", "no control character"},
        {CLIENT "preload ../../etc/passwd", "there is no circuit"},
        {CLIENT "cancel none", "NOT_FOUND"},
        {"cp \"$ASSAY\" alone; ./alone client ./d.sock status", "scripts/setup service"},
    };
    daemon_start("");
    assert_refusals(lines, COUNT_OF(lines));
    cr_assert_str_eq(run_shell("stat -c %a *.sock").out, "600\n");
}

Test(serving, a_socket_that_a_killed_daemon_left_is_taken_over) {
    daemon_start("--listen './a %41?.sock'");
    daemon_signal(SIGKILL);
    daemon_wait();
    daemon_start("--listen './a %41?.sock'");
    ASSERT_HAS(run_shell("\"$ASSAY\" client './a %41?.sock' status; ls a*").out, "\na %41?.sock\n");
}

// Only the first version draws its challenges by a sector's place in the whole proof.
Test(serving, a_window_post_is_proved_a_partition_at_a_time) {
    daemon_start("");
    const outcome ran =
        run_shell("set -e; v1='--registered-proof StackedDrgWindow2KiBV1'\n"
                  "\"$ASSAY\" filecoin vanilla" SPARSE "--sectors 3 $v1 -o post.json\n"
                  "! " CLIENT "single window-post post.json $v1\n"
                  "for n in 0 1; do " CLIENT "single window-post post.json $v1 --partition $n -o - "
                  "--params keys; done >proof\n"
                  "\"$ASSAY\" filecoin verify window-post post.json proof --params keys $v1");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.err, "choose one from 0 to 1");
}

// The keys of these two take minutes to make, so `scripts/interop service` proves them.
Test(serving, a_porep_and_a_snap_are_held_to_the_requests_own_fields) {
    static uint8_t zeros[NODE_BYTES];
    daemon_start("");
    proof_request requests[] = {sparse_request(KIND_POREP, "0"), sparse_request(KIND_POREP, "1"),
                                sparse_request(KIND_POREP, "2"), sparse_request(KIND_SNAP, "3"),
                                sparse_request(KIND_SNAP, "4"),  sparse_request(KIND_SNAP, "5")};
    requests[0].registered_proof = 0; // as cuzk's own client sends
    requests[0].sector_size = UINT64_C(32) << 30;
    requests[1].miner_id++;
    requests[2].sector_number++;
    requests[4].comm_d_new.data = zeros;
    requests[5].comm_r_old = requests[5].comm_r_new;
    static const char *const errors[] = {"porep at 2KiB needs", "not of miner 1001",
                                         "of sector 1, not 2",  "snap at 2KiB needs",
                                         "comm_d_new is not",   "comm_r_old is not"};
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        expect_call(CODE_OK, METHOD_SUBMIT, &requests[i]);
        ASSERT_HAS(await_result(requests[i].request_id)->error_message, errors[i]);
    }
    ASSERT_HAS(
        run_shell(
            "\"$ASSAY\" filecoin vanilla porep --sector-size 2KiB --miner-id 7 -o c1.json; " CLIENT
            "single porep c1.json")
            .err,
        errors[0]);
}

Test(serving, keys_are_loaded_once_and_evicted) {
    daemon_start("--memory 1GiB");
    const outcome ran =
        run_shell("for words in 'preload wpost-2k' 'preload wpost-2k' status "
                  "'evict wpost-2k' 'evict wpost-2k' metrics; do " CLIENT "$words || exit; done");
    static const char *const lines[] = {
        "wpost-2k was loaded in",        "loaded already", "11.0 MiB, of at most 1.0 GiB",
        "evicted, which frees 11.0 MiB", "was not loaded", "\nassay_key_loads_total 1\n"};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        ASSERT_HAS(ran.out, lines[i]);
}

Test(serving, a_batch_gives_figures_only_for_proofs_that_verify) {
    const char *at = daemon_start("--listen 127.0.0.1:0");
    const char *batch = text_format("\"$ASSAY\" client %s batch" SPARSE "--count 2 --params", at);
    outcome ran = run_shell(text_format("%s keys", batch));
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "verified\n");
    ASSERT_HAS(ran.out, "proofs a minute\nlatency in ");
    ran = run_shell(text_format("\"$ASSAY\" filecoin setup" SPARSE
                                "--params other --seed 2 --device cpu; %s other",
                                batch));
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(ran.err, "proof 1 of 2 is wrong");
    cr_assert_str_empty(ran.out);
    ASSERT_HAS(run_shell(text_format(SERVE "%s", at)).err, "already in use");
}

Test(serving, a_proof_that_comes_twice_was_not_proved_twice) {
    daemon_start("");
    submit("once");
    const proof_result *result = await_result("once");
    uint8_t twice[2][BELLMAN_PROOF_BYTES];
    for (size_t i = 0; i < 2; i++)
        memcpy(twice[i], result->proof.data, BELLMAN_PROOF_BYTES);
    const proof_order *order = sparse_order(KIND_WINDOW_POST);
    reason why;
    ASSERT_FAILS(
        batch_verify(&(job_batch){2, .proofs = *twice}, order, window_post_verifier(), &why),
        STATUS_INVALID, "proof 2 is a copy of proof 1");
}

Test(serving, tls_lets_in_only_a_client_that_the_authority_signed) {
    const outcome made = run_shell(
        "set -e; new='openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'\n"
        "for n in ca stranger; do $new -subj /CN=$n -keyout $n.key -out $n.pem; done\n"
        "for n in daemon client; do $new -subj /CN=$n -keyout $n.key -out $n.pem -CA ca.pem "
        "-CAkey ca.key -addext subjectAltName=DNS:localhost; done");
    ASSERT_STATUS(made, 0);
    const char *at = daemon_start(
        "--listen 127.0.0.1:0 --tls-cert daemon.pem --tls-key daemon.key --tls-ca ca.pem");
    const char *client = text_format("\"$ASSAY\" client localhost%s status", strchr(at, ':'));
    const outcome ran = run_shell(
        text_format("%s --tls-cert client.pem --tls-key client.key --tls-ca ca.pem", client));
    ASSERT_STATUS(ran, 0);
    const char *const lines[][2] = {
        {text_format("%s --wait 0.1", client), "do both sides use TLS"},
        {text_format("%s --wait 0.1 --tls-cert stranger.pem --tls-key stranger.key --tls-ca ca.pem",
                     client),
         "trust each other's certificate"},
        {SERVE "./e.sock --tls-cert daemon.pem --tls-key client.key --tls-ca ca.pem",
         "is --tls-key the key"},
    };
    assert_refusals(lines, COUNT_OF(lines));
    // Each of these gives up at about the moment that gRPC tries again.
    const outcome crowd = run_shell(
        text_format("for i in $(seq 24); do (%s; echo $?) & done | sort -u", lines[1][0]));
    cr_assert_str_eq(crowd.out, "2\n");
}

Test(serving, the_case_races_addresses_and_its_report_has_their_timelines) {
    daemon_start("");
    outcome ran = run_shell(
        "\"$ASSAY\" check prover/service --variants \"unix:d.sock,$DIR/d.sock\" --set "
        "kind=window-post --set params=keys --set proofs=2 --json r.json && \"$ASSAY\" report "
        "r.json -o r.html && grep -o '<div class=job>' r.html | wc -l");
    ASSERT_STATUS(ran, 0);
    ASSERT_HAS(ran.out, "\n4\n");
    json_t *first = variant_at(ran, 0, 0);
    cr_assert_str_eq(text_at(first, "name"), "unix:d.sock");
    cr_assert_str_eq(text_at(first, "timeline/7/name"), "card");
    cr_assert_gt(number_at(first, "timeline/7/end_ns"), number_at(first, "timeline/7/start_ns"));
    ran = run_shell("\"$ASSAY\" filecoin setup" SPARSE "--params other --seed 2 --device cpu; "
                    "\"$ASSAY\" run prover/service --variants unix:d.sock --set kind=window-post "
                    "--set params=other --json r.json");
    ASSERT_STATUS(ran, 1);
    ASSERT_HAS(text_at(variant_at(ran, 0, 0), "reason"), "is wrong");
    cr_assert_null(json_at(variant_at(ran, 0, 0), "ns_per_unit"));
}

Test(serving, cards_are_looked_at_and_used_only_by_workers) {
    const outcome copied = run_shell("cp \"$DAEMON\" \"$FIXTURES/emulated-cuda.so\" . && mv "
                                     "emulated-cuda.so " CUDA_MODULE_FILE);
    ASSERT_STATUS(copied, 0);
    setenv("DAEMON", "./assay-service", 1);
    daemon_start("--device cuda:0,2");
    const pid_t worker = hold_worker("wpost-2k");
    submit("held");
    const outcome ran = run_shell(text_format(
        "until " CLIENT "status | grep 'card 0: .*proving held'; do sleep 0.05; done; " CLIENT
        "status; for pid in $(ps -o ppid= -p %d) %d; do grep -q libassay-cuda /proc/$pid/maps; "
        "echo "
        "$?; done",
        worker, worker));
    ASSERT_HAS(ran.out, "card 2: ");
    ASSERT_HAS(ran.out, "\n1\n0\n");
    ASSERT_HAS(run_shell(CLIENT "cancel held; " CLIENT "cancel held").out,
               "held was running, and is cancelled\njob held is cancelled");
}
