#include "service/tests/harness_testing.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/files.h"
#include "process/process.h"

enum { PATIENCE_MS = 120000, POLL_MS = 5 };

// NOLINTBEGIN(bugprone-macro-parentheses): a statement
#define AWAIT(condition, ...)                                                                      \
    for (int waited = 0; !(condition); waited += POLL_MS) {                                        \
        cr_assert(waited < PATIENCE_MS && !process_has_ended(running), __VA_ARGS__);               \
        g_usleep(1000 * POLL_MS);                                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

reason last_error;
static pid_t running;
static const char *listening;
static connection *own_link;
static proof_order orders[PROOF_KINDS];
static filecoin_verifier *verifier;

void harness_open(void) {
    scratch_open();
    setenv("DAEMON", text_format("%s/assay-service", getenv("BIN")), 0);
    setenv("CLIENT", text_format("%s/assay", getenv("BIN")), 0);
    const outcome ran = run_shell("\"$ASSAY\" filecoin setup" SPARSE "--params keys --device cpu");
    ASSERT_STATUS(ran, 0);
}

void harness_close(void) {
    connection_close(own_link);
    if (running) {
        daemon_signal(SIGTERM);
        cr_expect_eq(daemon_wait(), 0, "%s", daemon_log());
    }
    // A worker's report would otherwise pass for the crash that a test expects.
    cr_expect_null(strstr(daemon_log(), "Sanitizer"), "%s", daemon_log());
    for (proof_kind kind = 0; kind < PROOF_KINDS; kind++)
        order_close(&orders[kind]);
    filecoin_verifier_close(verifier);
    scratch_close();
}

const char *daemon_log(void) {
    const text_list lines = read_lines(text_format("%s/log", getenv("DIR")));
    return text_join(&lines, "\n");
}

void await_log(const char *words) {
    AWAIT(strstr(daemon_log(), words), "the log lacks '%s':\n%s", words, daemon_log());
}

const char *daemon_start(const char *options) {
    process_spec spec = {"/bin/sh", text_split("sh -c", ' ')};
    text_list_add(&spec.arguments,
                  text_format("cd \"$DIR\"; ulimit -c 0; exec \"$DAEMON\" serve --listen "
                              "\"$DIR/d.sock\" --params keys --device cpu %s 2>log",
                              options));
    unlink(text_format("%s/log", getenv("DIR")));
    running = process_start(&spec);
    await_log("; proving on");
    const char *after = strstr(daemon_log(), "listening on ") + strlen("listening on ");
    return listening = text_format("%.*s", (int)strcspn(after, " ;"), after);
}

void daemon_signal(int number) {
    cr_assert_eq(kill(running, number), 0);
}

int daemon_wait(void) {
    const int ending = process_wait(running, NULL);
    running = 0;
    return WIFEXITED(ending) ? WEXITSTATUS(ending) : 128 + WTERMSIG(ending);
}

const char *daemon_memory(void) {
    return run_shell(text_format("ps -o rss= -p %d --ppid %d | tr -s ' \\n' ' '", running, running))
        .out;
}

size_t daemon_files(void) {
    return matching_paths(text_format("/proc/%d/fd", running), "*").count;
}

pid_t hold_worker(const char *id) {
    Cuzk__V1__PreloadSrsRequest message = CUZK__V1__PRELOAD_SRS_REQUEST__INIT;
    message.circuit_id = (char *)id;
    expect_call(CODE_OK, METHOD_PRELOAD, &message);
    const outcome ran = run_shell(text_format("pgrep -P %d -f '__worker %s'", running, id));
    const pid_t worker = (pid_t)strtol(ran.out, NULL, 10);
    cr_assert(worker > 0 && kill(worker, SIGSTOP) == 0, "%s", ran.err);
    return worker;
}

const proof_order *sparse_order(proof_kind kind) {
    const filecoin_shape shape = filecoin_shape_of(kind, SECTOR_2KIB);
    const vanilla_context context = {DEFAULT_MINER_ID};
    vanilla *made;
    reason why;
    if (!orders[kind].input) {
        ASSERT_OK(vanilla_make(&made, &shape, &context, 1, &why));
        ASSERT_OK(order_open(&orders[kind], made, &context, ONLY_PARTITION, &why));
    }
    return &orders[kind];
}

const filecoin_verifier *window_post_verifier(void) {
    const filecoin_shape shape = filecoin_shape_of(KIND_WINDOW_POST, SECTOR_2KIB);
    reason why;
    if (!verifier)
        ASSERT_OK(
            filecoin_verifier_open(&verifier, &shape, text_format("%s/keys", getenv("DIR")), &why));
    return verifier;
}

proof_request sparse_request(proof_kind kind, const char *id) {
    proof_request message = request_of(sparse_order(kind));
    message.request_id = (char *)id;
    arena_own(message.vanilla_proofs, g_free);
    return message;
}

void *expect_call(call_code code, method which, const void *message) {
    void *response;
    reason why;
    if (!own_link)
        ASSERT_OK(connection_open(&own_link, &(daemon_access){listening, {0}, 60}, 1, &why));
    const int got = connection_call(own_link, &response, which, message, &last_error);
    cr_assert_eq(got, (int)code, "%d: %s\n%s", got, got ? last_error.text : "", daemon_log());
    return arena_own(response, message_free);
}

void submit(const char *id) {
    const proof_request message = sparse_request(KIND_WINDOW_POST, id);
    expect_call(CODE_OK, METHOD_SUBMIT, &message);
}

const proof_result *await_result(const char *id) {
    Cuzk__V1__AwaitProofRequest message = CUZK__V1__AWAIT_PROOF_REQUEST__INIT;
    message.job_id = (char *)id;
    return expect_call(CODE_OK, METHOD_AWAIT, &message);
}

void assert_valid(const proof_result *result) {
    reason why;
    cr_assert_eq(result->status, JOB_COMPLETED, "%s", result->error_message);
    ASSERT_OK(filecoin_verify(window_post_verifier(), sparse_order(KIND_WINDOW_POST)->input,
                              result->proof.data, result->proof.len, &why));
}

static size_t count_jobs(void) {
    const Cuzk__V1__GetStatusResponse *now = expect_call(
        CODE_OK, METHOD_STATUS, &(Cuzk__V1__GetStatusRequest)CUZK__V1__GET_STATUS_REQUEST__INIT);
    size_t count = 0;
    for (size_t i = 0; i < now->n_queues; i++)
        count += now->queues[i]->pending + now->queues[i]->in_progress;
    return count;
}

void await_jobs(size_t count) {
    AWAIT(count_jobs() == count, "there are not %zu jobs:\n%s", count, daemon_log());
}
