#include <string.h>

#include "base/rng.h"
#include "base/testing.h"
#include "service/fuzz/simulation.h"

enum {
    POREP = KIND_POREP * SECTOR_SIZES,
    WINDOW = KIND_WINDOW_POST * SECTOR_SIZES,
    WINNING = KIND_WINNING_POST * SECTOR_SIZES,
    SNAP = KIND_SNAP * SECTOR_SIZES,
};

static const engine_limits roomy = {0, 64, 1 << 30, 1000, 60 * SECOND_NS, 600 * SECOND_NS};

TestSuite(engine, .fini = simulation_close);

static pretended_call *ask(method which, proof_kind kind, const char *id, uint64_t content) {
    const proof_request request = stand_in(kind, id, content);
    return send_request(which, &request);
}

// A call of Prove whose input has been read.
static pretended_call *prove(proof_kind kind, size_t partitions) {
    static uint64_t content;
    pretended_call *call = ask(METHOD_PROVE, kind, "", ++content);
    pretend_to_read(FIRST_READER + (size_t)kinds[kind].usual, SECTOR_2KIB, partitions);
    return call;
}

static void succeed(size_t worker) {
    finish_task(worker, 0, STATUS_OK);
}

static void preload(const char *id) {
    const pretended_call *call = send_id(METHOD_PRELOAD, id, 0);
    settle();
    cr_assert(call->response);
}

static const char *job_id(const pretended_call *submitted) {
    cr_assert(submitted->response, "%s", submitted->error);
    return ((const Cuzk__V1__SubmitProofResponse *)submitted->response)->job_id;
}

static job_outcome outcome(const pretended_call *call) {
    return result_of(call) ? result_of(call)->status : JOB_UNFINISHED;
}

static bool says(const pretended_call *call, const char *words) {
    return strstr(call->error ? call->error : result_of(call)->error_message, words);
}

Test(engine, a_winning_post_starts_at_once_and_no_porep_partition_follows_until_it_ends) {
    for (size_t cards = 0; cards < 2; cards++) {
        if (cards)
            simulation_close();
        simulation_open(&roomy, cards);
        preload("porep-2k");
        preload("winning-2k");
        const pretended_call *slow = prove(KIND_POREP, 10);
        cr_assert_eq(tasks_of(POREP), 1 + cards);
        const pretended_call *urgent = prove(KIND_WINNING_POST, 1);
        cr_assert_eq(tasks_of(WINNING), 1);
        for (size_t i = 0; i <= cards; i++)
            succeed(POREP);
        cr_assert_eq(tasks_of(POREP), 0);
        succeed(WINNING);
        cr_assert(outcome(urgent) == JOB_COMPLETED && tasks_of(POREP) == 1 + cards);
        settle();
        cr_assert_eq(result_of(slow)->proof.len, 10 * BELLMAN_PROOF_BYTES);
    }
}

Test(engine, an_urgent_job_of_the_same_key_takes_the_next_place) {
    simulation_open(&roomy, 0);
    preload("porep-2k");
    const pretended_call *slow = prove(KIND_POREP, 3);
    proof_request request = stand_in(KIND_POREP, "", 99);
    request.priority = CUZK__V1__PRIORITY__HIGH;
    const pretended_call *urgent = send_request(METHOD_PROVE, &request);
    pretend_to_read(FIRST_READER + PRIORITY_HIGH, SECTOR_2KIB, 1);
    succeed(POREP);
    succeed(POREP);
    cr_assert(outcome(urgent) == JOB_COMPLETED && slow->waits);
}

Test(engine, a_wider_key_does_not_overtake_an_older_job) {
    simulation_open(&roomy, 0);
    preload("porep-2k");
    preload("wpost-2k");
    prove(KIND_POREP, 2);
    proof_request request = stand_in(KIND_WINDOW_POST, "", 99);
    request.priority = CUZK__V1__PRIORITY__NORMAL;
    send_request(METHOD_SUBMIT, &request);
    pretend_to_read(FIRST_READER + PRIORITY_NORMAL, SECTOR_2KIB, 1);
    succeed(POREP);
    cr_assert_eq(tasks_of(POREP), 1);
}

Test(engine, the_cards_stay_full_from_one_job_to_the_next_while_others_are_read_or_loaded) {
    simulation_open(&roomy, 2);
    preload("porep-2k");
    prove(KIND_WINDOW_POST, 1);
    prove(KIND_POREP, 3);
    prove(KIND_POREP, 3);
    ask(METHOD_SUBMIT, KIND_POREP, "", 99);
    cr_assert(tasks_of(POREP) == 4 && tasks_of(FIRST_READER + PRIORITY_NORMAL) == 1);
    succeed(WINDOW);
    succeed(POREP);
    succeed(POREP);
    cr_assert(tasks_of(WINDOW) == 1 && tasks_of(POREP) == 2, "an urgent one stops only one card");
}

Test(engine, a_repeat_gets_the_same_job_but_never_the_proof_of_another_input) {
    simulation_open(&roomy, 0);
    cr_assert_str_eq(job_id(ask(METHOD_SUBMIT, KIND_SNAP, "x", 1)), "x");
    cr_assert_str_eq(job_id(ask(METHOD_SUBMIT, KIND_SNAP, "x", 1)), "x");
    const char *other = job_id(ask(METHOD_SUBMIT, KIND_SNAP, "x", 2));
    cr_assert_str_neq(other, "x");
    cr_assert_str_neq(job_id(ask(METHOD_SUBMIT, KIND_SNAP, "", 1)),
                      job_id(ask(METHOD_SUBMIT, KIND_SNAP, "", 1)));
    settle();
    cr_assert_str_eq(result_of(ask(METHOD_PROVE, KIND_SNAP, "x", 1))->job_id, "x");
    cr_assert_str_eq(result_of(ask(METHOD_PROVE, KIND_SNAP, "x", 2))->job_id, other);
}

Test(engine, a_retry_starts_again_unless_the_input_was_at_fault) {
    const size_t reader = FIRST_READER + PRIORITY_NORMAL;
    simulation_open(&roomy, 0);
    const pretended_call *first = ask(METHOD_PROVE, KIND_SNAP, "x", 1);
    end_worker(reader);
    cr_assert(outcome(first) == JOB_FAILED && says(first, "read its input crashed"));
    const pretended_call *second = ask(METHOD_PROVE, KIND_SNAP, "x", 1);
    succeed(reader);
    cr_assert(says(second, "vanilla_proofs is not a vanilla proof"));
    cr_assert_str_eq(result_of(ask(METHOD_PROVE, KIND_SNAP, "x", 1))->job_id,
                     result_of(second)->job_id);
    cr_assert_not(is_alive(SNAP), "a bad input loads no key");
}

Test(engine, a_job_ends_with_its_last_caller_unless_it_was_submitted) {
    simulation_open(&roomy, 0);
    pretended_call *one = ask(METHOD_PROVE, KIND_SNAP, "x", 1),
                   *two = ask(METHOD_PROVE, KIND_SNAP, "x", 1);
    ask(METHOD_SUBMIT, KIND_SNAP, "y", 1);
    leave(send_id(METHOD_AWAIT, "y", 0));
    leave(one);
    const pretended_call *brief = send_id(METHOD_AWAIT, "x", 5);
    pass_time(4 * MILLISECOND_NS);
    cr_assert(brief->waits);
    pass_time(MILLISECOND_NS);
    cr_assert_eq(outcome(brief), JOB_TIMED_OUT);
    leave(two);
    settle();
    cr_assert_eq(outcome(send_id(METHOD_AWAIT, "x", 0)), JOB_CANCELLED);
    cr_assert_eq(outcome(send_id(METHOD_AWAIT, "y", 0)), JOB_COMPLETED);
}

Test(engine, cancelling_starts_no_more_partitions_and_stops_a_long_one) {
    simulation_open(&roomy, 0);
    pretended_call *call = prove(KIND_POREP, 10);
    pass_time(5 * SECOND_NS);
    succeed(POREP);
    leave(call);
    succeed(POREP);
    cr_assert_eq(tasks_of(POREP), 0);
    leave(prove(KIND_POREP, 1));
    pass_time(4 * SECOND_NS);
    cr_assert_not(is_dismissed(POREP), "loading the key again would take longer");
    pass_time(2 * SECOND_NS);
    cr_assert(is_dismissed(POREP));
    end_worker(POREP);
    cr_assert_eq(tasks_of(POREP), 1, "the key comes back unasked");
}

Test(engine, of_two_jobs_in_a_worker_that_dies_only_the_one_that_does_it_again_fails) {
    simulation_open(&roomy, 1);
    preload("porep-2k");
    const pretended_call *innocent = prove(KIND_POREP, 1), *guilty = prove(KIND_POREP, 2),
                         *later = prove(KIND_POREP, 1);
    end_worker(POREP);
    succeed(POREP);
    cr_assert(innocent->waits && guilty->waits && tasks_of(POREP) == 1);
    succeed(POREP);
    finish_task(POREP, 1, STATUS_FAULT);
    settle();
    cr_assert(outcome(innocent) == JOB_COMPLETED && outcome(later) == JOB_COMPLETED);
    cr_assert(outcome(guilty) == JOB_FAILED && says(guilty, "pretended"));
}

Test(engine, a_worker_that_hangs_fails_its_job) {
    simulation_open(&roomy, 0);
    preload("snap-2k");
    const pretended_call *call = prove(KIND_SNAP, 1), *next = prove(KIND_SNAP, 1);
    pass_time(601 * SECOND_NS);
    cr_assert(says(call, "snap-2k hung: no answer in 600 s"));
    settle();
    cr_assert_eq(outcome(next), JOB_COMPLETED);
}

Test(engine, keys_take_turns_within_the_limit_and_a_winning_one_goes_last) {
    engine_limits limits = roomy;
    limits.key_bytes = 2 * KEY_UNIT;
    simulation_open(&limits, 0);
    preload("winning-2k");
    preload("porep-2k");
    const pretended_call *slow = prove(KIND_POREP, 3);
    prove(KIND_WINDOW_POST, 1);
    cr_assert_not(is_dismissed(POREP) || is_dismissed(WINNING) || is_alive(WINDOW));
    succeed(POREP);
    cr_assert(is_dismissed(POREP));
    settle();
    cr_assert(outcome(slow) == JOB_COMPLETED && is_alive(WINNING) && !is_alive(WINDOW));
    cr_assert(says(send_id(METHOD_PRELOAD, "snap-512m", 0), "takes 3 MiB, and --memory is 2 MiB"));
}

Test(engine, a_key_that_does_not_fit_evicts_the_others_in_turn_before_it_fails) {
    simulation_open(&roomy, 1);
    preload("winning-2k");
    preload("porep-2k");
    const pretended_call *call = prove(KIND_SNAP, 1);
    for (size_t tries = 0; tries < 3; tries++) {
        cr_assert(call->waits && is_alive(POREP) == (tries < 1) &&
                  is_alive(WINNING) == (tries < 2));
        finish_task(SNAP, 0, STATUS_NO_MEMORY);
        end_worker(SNAP);
        if (tries < 2)
            end_worker(tries == 0 ? POREP : WINNING);
    }
    cr_assert_eq(outcome(call), JOB_FAILED);
}

Test(engine, a_key_in_use_is_not_evicted) {
    simulation_open(&roomy, 0);
    prove(KIND_SNAP, 1);
    cr_assert_eq(send_id(METHOD_EVICT, "snap-2k", 0)->code, CODE_FAILED_PRECONDITION);
    settle();
    const Cuzk__V1__EvictSrsResponse *gone = send_id(METHOD_EVICT, "snap-2k", 0)->response;
    cr_assert(gone->was_loaded && gone->freed_bytes == KEY_UNIT && is_dismissed(SNAP));
}

Test(engine, a_full_queue_refuses_all_but_a_repeat_and_one_winning_post) {
    engine_limits limits = roomy;
    limits.queue_jobs = 1;
    simulation_open(&limits, 0);
    ask(METHOD_SUBMIT, KIND_SNAP, "x", 1);
    cr_assert_eq(ask(METHOD_PROVE, KIND_SNAP, "y", 1)->code, CODE_RESOURCE_EXHAUSTED);
    cr_assert_eq(ask(METHOD_SUBMIT, KIND_SNAP, "x", 1)->code, CODE_OK);
    cr_assert_eq(ask(METHOD_SUBMIT, KIND_WINNING_POST, "", 1)->code, CODE_OK);
    cr_assert_eq(ask(METHOD_SUBMIT, KIND_WINNING_POST, "", 2)->code, CODE_RESOURCE_EXHAUSTED);
}

Test(engine, a_small_request_is_charged_for_the_partition_that_it_pads) {
    engine_limits limits = roomy;
    limits.queue_bytes = 1 << 20;
    simulation_open(&limits, 0);
    proof_request request = stand_in(KIND_WINDOW_POST, "", 1);
    request.registered_proof = 13;
    cr_assert(says(send_request(METHOD_SUBMIT, &request), "--queue-memory"));
}

Test(engine, results_expire_by_number_and_by_age) {
    engine_limits limits = roomy;
    limits.kept_results = 1;
    simulation_open(&limits, 0);
    ask(METHOD_SUBMIT, KIND_SNAP, "x", 1);
    ask(METHOD_SUBMIT, KIND_SNAP, "y", 1);
    settle();
    pass_time(59 * SECOND_NS);
    cr_assert_eq(send_id(METHOD_AWAIT, "x", 0)->code, CODE_NOT_FOUND);
    cr_assert_eq(outcome(send_id(METHOD_AWAIT, "y", 0)), JOB_COMPLETED);
    pass_time(SECOND_NS);
    cr_assert_eq(send_id(METHOD_AWAIT, "y", 0)->code, CODE_NOT_FOUND);
}

Test(engine, stopping_finishes_what_runs_and_waits_for_it_to_be_collected) {
    simulation_open(&roomy, 0);
    ask(METHOD_SUBMIT, KIND_POREP, "x", 1);
    pretend_to_read(FIRST_READER + PRIORITY_NORMAL, SECTOR_2KIB, 3);
    const pretended_call *waiting = prove(KIND_POREP, 1);
    stop_daemon();
    cr_assert(outcome(waiting) == JOB_CANCELLED && says(waiting, "shutting down"));
    cr_assert_eq(ask(METHOD_SUBMIT, KIND_POREP, "", 2)->code, CODE_UNAVAILABLE);
    settle();
    cr_assert_not(daemon_is_done());
    cr_assert_eq(outcome(send_id(METHOD_AWAIT, "x", 0)), JOB_COMPLETED);
    cr_assert(daemon_is_done());
}

Test(engine, a_message_of_countless_empty_fields_is_refused) {
    enum { SIZE = 1 << 20 };
    simulation_open(&roomy, 0);
    g_autofree uint8_t *bytes = g_malloc0(SIZE);
    for (size_t i = 0; i < SIZE; i += 2)
        bytes[i] = 11 << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    cr_assert(says(send_bytes(METHOD_SUBMIT, bytes, SIZE), "too many fields"));
}

// The simulation checks that each proof is its own caller's, and that no call has two answers.
Test(engine, ten_thousand_mixed_requests_each_get_their_own_result) {
    enum { REQUESTS = 10000, AT_ONCE = 20 };
    engine_limits limits = roomy;
    limits.key_bytes = 3 * KEY_UNIT;
    limits.kept_results = 50;
    simulation_open(&limits, 1);
    rng draws = {1};
    for (uint64_t first = 0; first < REQUESTS; first += AT_ONCE) {
        pretended_call *calls[AT_ONCE];
        for (size_t i = 0; i < AT_ONCE; i++) {
            proof_request request = stand_in(rng_below(&draws, PROOF_KINDS), "shared", first + i);
            request.proof_kind *= (first + i) % 6 != 0;
            calls[i] = send_request(METHOD_PROVE, &request);
            for (size_t worker = 0; worker < WORKERS; worker++)
                if (tasks_of(worker) > 0 && worker >= FIRST_READER)
                    pretend_to_read(worker, SECTOR_2KIB, 1 + rng_below(&draws, 10));
                else if (tasks_of(worker) > 0 && (first + i) % 6 != 1)
                    finish_task(worker, rng_below(&draws, (uint32_t)tasks_of(worker)), STATUS_OK);
            if ((first + i) % 6 == 1)
                leave(calls[i]);
        }
        settle();
        for (size_t i = 0; i < AT_ONCE; i++)
            cr_assert_eq(outcome(calls[i]) == JOB_COMPLETED, (first + i) % 6 > 1);
    }
}
