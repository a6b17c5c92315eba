// The daemon's threads, sockets and processes. These run under each sanitizer, where a proof takes
// seconds, so they make few.
#include <signal.h>
#include <unistd.h>

#include "service/tests/harness_testing.h"

DAEMON_SUITE(daemon);

// A bincode proof may be followed by NULs.
static proof_request padded_request(const char *id, size_t bytes) {
    proof_request message = sparse_request(KIND_WINDOW_POST, id);
    ProtobufCBinaryData *first = message.vanilla_proofs;
    *first = (ProtobufCBinaryData){bytes, memcpy(arena_alloc(bytes, 1), first->data, first->len)};
    return message;
}

// Inputs are read in turn, so earlier jobs are with their worker once this one has failed.
static void await_reading(void) {
    proof_request bad = sparse_request(KIND_WINDOW_POST, "bad");
    bad.vanilla_proofs->len /= 2;
    expect_call(CODE_OK, METHOD_SUBMIT, &bad);
    ASSERT_HAS(await_result("bad")->error_message, "vanilla_proofs is cut short");
}

// It cannot start beside one of the usual priority.
static void submit_low(const char *id) {
    proof_request message = sparse_request(KIND_WINDOW_POST, id);
    message.priority = CUZK__V1__PRIORITY__LOW;
    expect_call(CODE_OK, METHOD_SUBMIT, &message);
}

static void cancel(const char *id, bool was_running) {
    Cuzk__V1__CancelProofRequest message = CUZK__V1__CANCEL_PROOF_REQUEST__INIT;
    message.job_id = (char *)id;
    const Cuzk__V1__CancelProofResponse *response = expect_call(CODE_OK, METHOD_CANCEL, &message);
    cr_assert_eq(response->was_running, was_running);
}

Test(daemon, a_request_of_200_mb_is_proved_and_one_over_the_limit_is_refused) {
    daemon_start("--request-limit 191MiB");
    proof_request message = padded_request("large", 191 << 20);
    expect_call(CODE_RESOURCE_EXHAUSTED, METHOD_SUBMIT, &message);
    await_log("--request-limit");
    message.vanilla_proofs->len = 2 << 20;
    expect_call(CODE_RESOURCE_EXHAUSTED, METHOD_STATUS, &message);
    message.vanilla_proofs->len = 200000000;
    expect_call(CODE_OK, METHOD_SUBMIT, &message);
    assert_valid(await_result("large"));
}

Test(daemon, a_client_that_vanishes_or_runs_out_of_time_frees_its_job) {
    daemon_start("");
    hold_worker("wpost-2k");
    run_shell(CLIENT "single" SPARSE "--request-id gone & echo $! >client");
    await_jobs(1);
    run_shell("kill -KILL $(cat client)");
    await_jobs(0);
    cr_assert_eq(await_result("gone")->status, JOB_CANCELLED);
    // The worker that was held may have been replaced by now, but this cannot be proved in time.
    const outcome ran = run_shell(CLIENT "single" SPARSE "--request-id late --timeout 0.02");
    ASSERT_STATUS(ran, 2);
    ASSERT_HAS(ran.err, "DEADLINE_EXCEEDED");
    await_jobs(0);
    ASSERT_LACKS(daemon_log(), "outcome=completed");
}

Test(daemon, a_killed_worker_fails_its_job_alone) {
    daemon_start("");
    const pid_t worker = hold_worker("wpost-2k");
    submit("first");
    await_reading();
    submit_low("second");
    kill(worker, SIGKILL);
    cr_assert_eq(await_result("first")->status, JOB_FAILED);
    ASSERT_HAS(await_result("first")->error_message, "the worker for wpost-2k was killed");
    assert_valid(await_result("second"));
}

Test(daemon, a_full_queue_refuses_at_once_and_takes_jobs_again_once_it_has_room) {
    daemon_start("--queue-jobs 2 --queue-memory 3MiB");
    hold_worker("wpost-2k");
    submit("a");
    await_reading();
    const proof_request large = padded_request("large", 3 << 20),
                        third = sparse_request(KIND_WINDOW_POST, "c");
    expect_call(CODE_RESOURCE_EXHAUSTED, METHOD_SUBMIT, &large);
    ASSERT_HAS(last_error.text, "--queue-memory");
    submit_low("b");
    expect_call(CODE_RESOURCE_EXHAUSTED, METHOD_SUBMIT, &third);
    ASSERT_HAS(last_error.text, "it holds 2 jobs");
    cancel("b", false);
    submit("c");
    cancel("a", true);
    cancel("c", true);
}

Test(daemon, sigterm_under_load_finishes_the_running_job_and_refuses_the_rest) {
    daemon_start("");
    const pid_t worker = hold_worker("wpost-2k");
    submit("running");
    await_reading();
    run_shell("{ " CLIENT "batch" SPARSE
              "--concurrency 4 --priority low; echo $?; } >batch 2>&1 &\n" CLIENT
              "status --count 3000 --concurrency 8 >/dev/null 2>&1 &");
    await_jobs(5);
    daemon_signal(SIGTERM);
    kill(worker, SIGTERM); // as systemd may
    await_jobs(1);
    const proof_request late = sparse_request(KIND_WINDOW_POST, "late");
    expect_call(CODE_UNAVAILABLE, METHOD_SUBMIT, &late);
    kill(worker, SIGCONT);
    assert_valid(await_result("running"));
    cr_assert_eq(daemon_wait(), 0, "%s", daemon_log());
    const outcome ran = run_shell("until grep -qx 1 batch; do sleep 0.05; done; cat batch; ls");
    ASSERT_HAS(ran.out, "cancelled: the daemon is shutting down");
    ASSERT_LACKS(ran.out, "d.sock");
    cr_assert_neq(kill(worker, 0), 0);
}

Test(daemon, a_second_signal_cancels_the_running_job) {
    daemon_start("");
    hold_worker("wpost-2k");
    submit("running");
    daemon_signal(SIGINT);
    await_log("stopping");
    daemon_signal(SIGINT);
    cr_assert_eq(daemon_wait(), 0);
    ASSERT_HAS(daemon_log(), "job=\"running\" outcome=cancelled");
}
