// Mixed requests from several clients at once. $SOAK_REQUESTS sets their number.
#include "base/numbers.h"
#include "service/tests/harness_testing.h"

DAEMON_SUITE(soak);

// A proof takes a third of a second, so a good request's id comes this many times.
enum { REPEATS = 20, LANES = 8, ROUND = 6 * REPEATS };

typedef enum { GOOD, MALFORMED, UNSOUND, CANCELLED } role;

static role role_of(size_t index) {
    return index % 6 == 0    ? CANCELLED
           : index % 12 == 3 ? MALFORMED
           : index % 12 == 9 ? UNSOUND
                             : GOOD;
}

typedef struct {
    size_t first;
    proof_request message;
    Cuzk__V1__ProveRequest wrapped;
    GHashTable *proofs; // by job
} round_state;

static const void *next_request(void *context, size_t index) {
    static uint8_t other[NODE_BYTES] = {1};
    round_state *state = context;
    const role own = role_of(index);
    const size_t number = state->first + index;
    state->message = sparse_request(
        KIND_WINDOW_POST, own == GOOD ? text_format("good-%zu", number / (6 * REPEATS / 4))
                                      : text_format("other-%zu", number));
    state->message.randomness.len -= own == MALFORMED;
    if (own == UNSOUND)
        state->message.randomness.data = other;
    state->wrapped.submit = &state->message;
    if (own != CANCELLED)
        return &state->wrapped;
    // This lane's own call then only repeats one that was good.
    Cuzk__V1__CancelProofRequest cancel = CUZK__V1__CANCEL_PROOF_REQUEST__INIT;
    cancel.job_id = state->message.request_id;
    state->message.priority = CUZK__V1__PRIORITY__LOW;
    expect_call(CODE_OK, METHOD_SUBMIT, &state->message);
    expect_call(CODE_OK, METHOD_CANCEL, &cancel);
    cr_assert_neq(await_result(cancel.job_id)->status, JOB_FAILED);
    return next_request(context, index + 1);
}

static status take_answer(void *context, const call_ending *ending, reason *why) {
    round_state *state = context;
    const role own = role_of(ending->index);
    (void)why;
    cr_assert_eq(ending->code, own == MALFORMED ? CODE_INVALID_ARGUMENT : CODE_OK, "%s",
                 ending->why.text);
    if (own == MALFORMED)
        return STATUS_OK;
    const proof_result *result = ((const Cuzk__V1__ProveResponse *)ending->response)->result;
    if (own == UNSOUND) {
        ASSERT_HAS(result->error_message, "other randomness");
        return STATUS_OK;
    }
    const void *earlier = g_hash_table_lookup(state->proofs, result->job_id);
    if (earlier) {
        cr_assert(result->proof.len == BELLMAN_PROOF_BYTES &&
                  memcmp(earlier, result->proof.data, BELLMAN_PROOF_BYTES) == 0);
        return STATUS_OK;
    }
    assert_valid(result);
    g_hash_table_insert(state->proofs, g_strdup(result->job_id),
                        g_memdup2(result->proof.data, result->proof.len));
    return STATUS_OK;
}

Test(soak, no_result_is_lost_or_doubled_and_nothing_builds_up) {
    const char *asked = getenv("SOAK_REQUESTS");
    const size_t rounds = divide_up(asked ? strtoul(asked, NULL, 10) : 2 * ROUND, ROUND);
    g_autoptr(GHashTable) proofs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    round_state state = {.wrapped = CUZK__V1__PROVE_REQUEST__INIT, .proofs = proofs};
    connection *lanes;
    reason why;
    size_t files = 0;
    const daemon_access access = {daemon_start("--keep-results 100"), .wait_seconds = 60};
    ASSERT_OK(connection_open(&lanes, &access, LANES, &why));
    for (size_t round = 0; round < rounds; round++, state.first += ROUND) {
        ASSERT_OK(connection_run(
            lanes, &(call_batch){METHOD_PROVE, ROUND, &state, next_request, take_answer}, &why));
        await_jobs(0);
        files = round == 0 ? daemon_files() : files;
        cr_assert_eq(daemon_files(), files);
        if (asked && (round % 10 == 0 || round + 1 == rounds))
            fprintf(stderr, "after %zu requests, KiB resident in the daemon and its workers:%s\n",
                    state.first + ROUND, daemon_memory());
    }
    connection_close(lanes);
    const outcome ran =
        run_shell("grep -c 'job=\"good.*outcome=completed' log; grep -c ' job=' log; "
                  "grep -o ' job=[^ ]*' log | sort | uniq -d");
    cr_assert_eq(g_hash_table_size(proofs), 4 * rounds);
    cr_assert_str_eq(ran.out,
                     text_format("%zu\n%zu\n", 4 * rounds, (4 + ROUND / 6 + ROUND / 12) * rounds));
}
