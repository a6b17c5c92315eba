#include "service/fuzz/simulation.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "service/engine/state.h"

typedef struct {
    bool alive, dismissed;
    size_t count;
    struct {
        task asked;
        int file;
    } held[SLOTS_MAX];
} pretended_worker;

static struct {
    engine *own;
    engine_limits limits;
    size_t cards, files_open;
    uint64_t now;
    pretended_worker workers[WORKERS];
    GPtrArray *calls;
    GHashTable *by_inode; // to the call that submitted it
    uint64_t jobs_logged;
} world;

static size_t key_bytes(circuit_number which) {
    return (size_t)(which % SECTOR_SIZES + 1) * KEY_UNIT;
}

static size_t width_of(size_t worker) {
    const proof_kind kind = kind_of_circuit((circuit_number)worker);
    return max_size(2 * world.cards, kind == KIND_WINDOW_POST || kind == KIND_WINNING_POST ? 2 : 1);
}

static void assign(size_t worker, const task *asked, int file) {
    pretended_worker *one = &world.workers[worker];
    const bool is_prover = worker < FIRST_READER;
    CHECK(!one->dismissed && (asked->kind == TASK_READ) == !is_prover);
    CHECK(!is_prover || (asked->kind == TASK_LOAD) == !one->alive);
    CHECK(one->count < (asked->kind == TASK_PROVE ? width_of(worker) : 1));
    one->alive = true;
    one->held[one->count].asked = *asked;
    one->held[one->count++].file = asked->kind == TASK_LOAD ? -1 : dup(file);
    CHECK(asked->kind == TASK_LOAD || one->held[one->count - 1].file >= 0);
    size_t bytes = 0;
    for (circuit_number which = 0; which < CIRCUITS; which++)
        bytes += world.workers[which].alive ? key_bytes(which) : 0;
    CHECK(!world.limits.key_bytes || bytes <= world.limits.key_bytes);
}

static void drop_task(pretended_worker *one, size_t place) {
    CHECK(place < one->count);
    if (one->held[place].file >= 0)
        close(one->held[place].file);
    memmove(one->held + place, one->held + place + 1, (--one->count - place) * sizeof *one->held);
}

static void dismiss(size_t worker) {
    pretended_worker *one = &world.workers[worker];
    one->dismissed = one->alive;
    while (one->count > 0)
        drop_task(one, 0);
}

static uint64_t now(void) {
    return world.now;
}

static void log_line(const char *line) {
    CHECK(g_str_is_ascii(line) && !strchr(line, '\n'));
    world.jobs_logged += g_str_has_prefix(line, "job=") != 0;
    if (getenv("ASSAY_FUZZ_TRACE"))
        fprintf(stderr, "  %s\n", line);
}

static const engine_world pretended = {assign, dismiss, key_bytes, now, log_line};

static size_t count_files(void) {
    size_t count = 0;
    for (int file = 0; file < 128; file++)
        count += fcntl(file, F_GETFD) >= 0;
    return count;
}

static void free_call(void *opaque) {
    pretended_call *one = opaque;
    CHECK(!one->waits);
    message_free(one->response);
    g_free(one->error);
    g_free(one);
}

void simulation_open(const engine_limits *limits, size_t cards) {
    memset(&world, 0, sizeof world);
    world.limits = *limits;
    world.cards = cards;
    world.files_open = count_files();
    world.now = SECOND_NS;
    world.calls = g_ptr_array_new_with_free_func(free_call);
    world.by_inode = g_hash_table_new(NULL, NULL);
    world.own = engine_open(&pretended, limits, &(device_survey){.card_count = cards});
}

void simulation_close(void) {
    settle();
    CHECK(world.own->live.length == 0 && world.own->live_bytes == 0 &&
          world.own->waiting.length == 0);
    uint64_t ended = 0;
    for (proof_kind kind = 0; kind < PROOF_KINDS; kind++)
        for (size_t outcome = 0; outcome < OUTCOMES; outcome++)
            ended += world.own->totals[kind].ended[outcome];
    CHECK(ended == world.jobs_logged);
    engine_close(world.own);
    g_hash_table_destroy(world.by_inode);
    g_ptr_array_unref(world.calls);
    CHECK(count_files() == world.files_open);
}

static void advance(void) {
    CHECK(engine_advance(world.own) > 0);
    CHECK(world.own->finished.length <= world.limits.kept_results);
    CHECK(world.own->live.length <= world.limits.queue_jobs + 1);
}

static void write_proof(uint8_t *bytes, const pretended_call *submitter, size_t partition) {
    memset(bytes, (int)partition, BELLMAN_PROOF_BYTES);
    memcpy(bytes, submitter->call.input.fingerprint, sizeof submitter->call.input.fingerprint);
}

const proof_result *result_of(const pretended_call *one) {
    if (one->call.method == METHOD_PROVE && one->response)
        return ((const Cuzk__V1__ProveResponse *)one->response)->result;
    return one->call.method == METHOD_AWAIT ? one->response : NULL;
}

static void check_result(const pretended_call *one, const proof_result *result) {
    CHECK(g_utf8_validate(result->job_id, -1, NULL) &&
          g_utf8_validate(result->error_message, -1, NULL));
    CHECK((result->status == JOB_COMPLETED) == (result->proof.len > 0));
    CHECK((result->status == JOB_FAILED || result->status == JOB_CANCELLED) ==
          (*result->error_message != '\0'));
    for (size_t at = 0; at < result->proof.len; at += BELLMAN_PROOF_BYTES) {
        uint8_t expected[BELLMAN_PROOF_BYTES];
        write_proof(expected, one, at / BELLMAN_PROOF_BYTES);
        CHECK(memcmp(expected, result->proof.data + at, sizeof expected) == 0);
    }
}

static void answer(engine_call *call, call_code code, const void *response, const char *error) {
    pretended_call *one = (pretended_call *)call;
    CHECK(one->waits && (code == CODE_OK) == (response != NULL));
    one->waits = false;
    one->code = code;
    if (!response) {
        CHECK(*error && g_utf8_validate(error, -1, NULL));
        one->error = g_strdup(error);
        return;
    }
    const size_t size = protobuf_c_message_get_packed_size(response);
    g_autofree uint8_t *bytes = g_malloc(size + 1);
    protobuf_c_message_pack(response, bytes);
    one->response = message_decode(method_descriptor(call->method)->output, bytes, size);
    CHECK(one->response);
    if (result_of(one))
        check_result(one, result_of(one));
}

static void *inode_of(int file) {
    struct stat facts;
    CHECK(fstat(file, &facts) == 0);
    return (void *)facts.st_ino;
}

pretended_call *send_bytes(method which, const uint8_t *bytes, size_t size) {
    pretended_call *one = g_new0(pretended_call, 1);
    job_input *input = &one->call.input;
    g_ptr_array_add(world.calls, one);
    call_decode(&one->call, which, bytes, size);
    one->call.answer = answer;
    one->waits = true;
    if (input->file >= 0)
        g_hash_table_insert(world.by_inode, inode_of(input->file), one);
    const job *awaited = g_hash_table_lookup(world.own->by_id, one->call.id);
    if (which == METHOD_AWAIT && awaited)
        memcpy(input->fingerprint, awaited->input.fingerprint, sizeof input->fingerprint);
    engine_take(world.own, &one->call);
    call_close(&one->call);
    advance();
    return one;
}

pretended_call *send_message(method which, const void *message) {
    const size_t size = protobuf_c_message_get_packed_size(message);
    g_autofree uint8_t *bytes = g_malloc(size + 1);
    protobuf_c_message_pack(message, bytes);
    return send_bytes(which, bytes, size);
}

pretended_call *send_request(method which, const proof_request *request) {
    Cuzk__V1__ProveRequest wrapped = CUZK__V1__PROVE_REQUEST__INIT;
    wrapped.submit = (proof_request *)request;
    return send_message(which, which == METHOD_PROVE ? (const void *)&wrapped : request);
}

// Each of those messages has its id as its first field.
pretended_call *send_id(method which, const char *id, uint64_t timeout_ms) {
    Cuzk__V1__AwaitProofRequest message = CUZK__V1__AWAIT_PROOF_REQUEST__INIT;
    message.job_id = (char *)id;
    message.timeout_ms = timeout_ms;
    return send_message(which, &message);
}

proof_request stand_in(proof_kind kind, const char *id, uint64_t content) {
    static uint64_t node[NODE_BYTES / sizeof(uint64_t)];
    static ProtobufCBinaryData bytes = {sizeof node, (uint8_t *)node};
    proof_request request = CUZK__V1__SUBMIT_PROOF_REQUEST__INIT;
    node[0] = content;
    request.request_id = (char *)id;
    request.proof_kind = kinds[kind].number;
    request.registered_proof = kind == KIND_WINDOW_POST ? 10 : 0;
    request.vanilla_proof = request.randomness = bytes;
    request.comm_r_old = request.comm_r_new = request.comm_d_new = bytes;
    request.n_vanilla_proofs = 1;
    request.vanilla_proofs = &bytes;
    return request;
}

void leave(pretended_call *one) {
    if (!one->waits)
        return;
    one->waits = false;
    engine_abandon(world.own, &one->call);
    advance();
}

size_t tasks_of(size_t worker) {
    return world.workers[worker].count;
}

bool is_alive(size_t worker) {
    return world.workers[worker].alive;
}

bool is_dismissed(size_t worker) {
    return world.workers[worker].dismissed;
}

static const pretended_call *submitter_of(int file) {
    const pretended_call *found = g_hash_table_lookup(world.by_inode, inode_of(file));
    CHECK(found);
    return found;
}

static void deliver(size_t worker, size_t place, const task_report *report) {
    drop_task(&world.workers[worker], place);
    engine_report(world.own, worker, report);
    advance();
}

void finish_task(size_t worker, size_t place, status outcome) {
    CHECK(place < tasks_of(worker));
    const int file = world.workers[worker].held[place].file;
    task_report report = {world.workers[worker].held[place].asked,
                          outcome,
                          {"a pretended \"fault\"\n\xff"},
                          .width = width_of(worker)};
    if (outcome == STATUS_OK && report.asked.kind == TASK_READ)
        report.outcome = input_convert(&report.input, file, &report.why);
    if (outcome == STATUS_OK && report.asked.kind == TASK_PROVE)
        write_proof(report.proof, submitter_of(file), report.asked.partition);
    deliver(worker, place, &report);
}

void pretend_to_read(size_t reader, sector_size size, size_t partitions) {
    CHECK(reader >= FIRST_READER && tasks_of(reader) == 1);
    const proof_kind kind = submitter_of(world.workers[reader].held->file)->call.input.kind;
    const input_summary found = {(circuit_number)(kind * SECTOR_SIZES + size), partitions};
    deliver(reader, 0, &(task_report){{TASK_READ}, .input = found});
}

void end_worker(size_t worker) {
    CHECK(is_alive(worker));
    dismiss(worker);
    world.workers[worker] = (pretended_worker){0};
    engine_lost(world.own, worker, "crashed");
    advance();
}

void pass_time(uint64_t nanoseconds) {
    world.now += nanoseconds;
    advance();
}

void stop_daemon(void) {
    engine_stop(world.own);
    advance();
}

bool daemon_is_done(void) {
    return engine_is_done(world.own);
}

void settle(void) {
    enum { ROUNDS_MAX = 100000 };
    bool busy = true;
    for (size_t round = 0; busy; round++) {
        CHECK(round < ROUNDS_MAX);
        busy = false;
        for (size_t worker = 0; worker < WORKERS; worker++) {
            busy |= is_dismissed(worker) || tasks_of(worker) > 0;
            if (is_dismissed(worker))
                end_worker(worker);
            else if (tasks_of(worker) > 0 && worker >= FIRST_READER)
                pretend_to_read(worker, SECTOR_2KIB, 1);
            else if (tasks_of(worker) > 0)
                finish_task(worker, 0, STATUS_OK);
        }
    }
}
