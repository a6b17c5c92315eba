// The fuzz target `requests`: the daemon's decoding, its reading of inputs and its engine, under
// any calls and any behaviour of its workers. simulation.h says what must hold. It stands here
// because fuzz/ may not use micro/.
//
// Input format 1: the limits, and then steps until the bytes run out. corpus/requests depends on
// the order and bounds of the choices.
#include <string.h>

#include "engine/target.h"
#include "service/fuzz/simulation.h"
#include "service/load/request.h"

enum { STEPS_MAX = 200, EDITS_MAX = 4 };

typedef struct {
    choices input;
    pretended_call *calls[STEPS_MAX];
    size_t call_count;
} script;

static const char *choose_id(choices *input) {
    static const char *const ids[] = {"", "a", "b", "c", "a~000f4240-2", "é \"\\", "\xff", "a\nb"};
    return ids[choose(input, COUNT_OF(ids))];
}

static method choose_submission(choices *input) {
    return choose(input, 2) ? METHOD_PROVE : METHOD_SUBMIT;
}

static pretended_call *submit_stand_in(choices *input) {
    const proof_kind kind = (proof_kind)choose(input, PROOF_KINDS);
    const char *id = choose_id(input);
    proof_request request = stand_in(kind, id, choose(input, 3));
    request.priority = (Cuzk__V1__Priority)choose(input, PRIORITIES + 2);
    trace("submit a stand-in for %s at priority %d", proof_kind_names[kind], request.priority);
    return send_request(choose_submission(input), &request);
}

// Made at its first use, and kept.
static const proof_order *real_order(proof_kind kind) {
    static proof_order orders[PROOF_KINDS];
    const vanilla_context context = {DEFAULT_MINER_ID};
    const filecoin_shape shape = filecoin_shape_of(kind, SECTOR_2KIB);
    vanilla *made;
    reason why;
    if (!orders[kind].input) {
        expect(vanilla_make(&made, &shape, &context, 1, &why), &why);
        expect(order_open(&orders[kind], made, &context, ONLY_PARTITION, &why), &why);
    }
    return &orders[kind];
}

static void edit_field(proof_request *request, choices *input) {
    ProtobufCBinaryData *nodes[] = {&request->randomness, &request->comm_r_old,
                                    &request->comm_r_new, &request->comm_d_new};
    uint64_t *numbers[] = {&request->registered_proof, &request->sector_number, &request->miner_id};
    const uint64_t field = choose(input, 6), value = choose(input, 256);
    if (field == 0)
        request->proof_kind = (Cuzk__V1__ProofKind)(value % 6);
    else if (field == 1)
        *numbers[value % COUNT_OF(numbers)] = choose(input, 32) - 1;
    else if (field == 2)
        request->partition_index = (uint32_t)value - 1;
    else if (field == 3)
        request->n_vanilla_proofs = MIN(request->n_vanilla_proofs, value % 3);
    else if (field == 4)
        nodes[value % COUNT_OF(nodes)]->len /= 2;
    else
        *nodes[value % COUNT_OF(nodes)] = *nodes[value / 4 % COUNT_OF(nodes)];
}

static pretended_call *send_and_free(method which, uint8_t *bytes, size_t size) {
    pretended_call *sent = send_bytes(which, bytes, size);
    g_free(bytes);
    return sent;
}

// A real request, with some of its fields and then some of its bytes changed.
static pretended_call *submit_real(choices *input) {
    const proof_kind kind = (proof_kind)choose(input, PROOF_KINDS);
    proof_request request = request_of(real_order(kind));
    request.request_id = (char *)choose_id(input);
    const uint64_t field_edits = choose(input, EDITS_MAX), byte_edits = choose(input, EDITS_MAX);
    trace("submit a real %s, with %d fields and %d bytes changed", proof_kind_names[kind],
          (int)field_edits, (int)byte_edits);
    for (uint64_t i = 0; i < field_edits; i++)
        edit_field(&request, input);
    const size_t size = protobuf_c_message_get_packed_size(&request.base);
    uint8_t *bytes = g_malloc(size);
    protobuf_c_message_pack(&request.base, bytes);
    g_free(request.vanilla_proofs);
    for (uint64_t i = 0; i < byte_edits; i++) {
        const uint64_t at = choose(input, 1 << 24) % size;
        bytes[at] ^= (uint8_t)(1 + choose(input, 255));
    }
    return send_and_free(METHOD_SUBMIT, bytes, size);
}

static pretended_call *send_raw(choices *input) {
    const method which = (method)choose(input, METHODS);
    const size_t wanted = choose(input, 256), size = MIN(wanted, input->left);
    uint8_t *bytes = g_memdup2(input->bytes, size);
    *input = (choices){input->bytes + size, input->left - size};
    trace("send %zu bytes to %s", size, method_descriptor(which)->name);
    return send_and_free(which, bytes, size);
}

static pretended_call *send_other(choices *input) {
    static const method others[] = {METHOD_AWAIT,   METHOD_CANCEL,  METHOD_STATUS,
                                    METHOD_METRICS, METHOD_PRELOAD, METHOD_EVICT};
    const method which = others[choose(input, COUNT_OF(others))];
    const bool names_key = which == METHOD_PRELOAD || which == METHOD_EVICT;
    const circuit_name key_id = circuit_id(names_key ? (int)choose(input, CIRCUITS) : 0);
    const char *id = names_key ? key_id.text : choose_id(input);
    trace("%s '%s'", method_descriptor(which)->name, id);
    static const uint64_t timeouts_ms[] = {0, 1, 1500, UINT64_MAX};
    return send_id(which, id,
                   which == METHOD_AWAIT ? timeouts_ms[choose(input, COUNT_OF(timeouts_ms))] : 0);
}

// One of those that are alive, or WORKERS.
static size_t choose_worker(choices *input, bool busy) {
    size_t found[WORKERS], count = 0;
    for (size_t worker = 0; worker < WORKERS; worker++)
        if (busy ? tasks_of(worker) > 0 || is_dismissed(worker) : is_alive(worker))
            found[count++] = worker;
    const size_t place = choose(input, WORKERS);
    return count ? found[place % count] : WORKERS;
}

static void move_worker(choices *input, bool succeeds) {
    static const status faults[] = {STATUS_NO_MEMORY, STATUS_FAULT, STATUS_BAD_INPUT};
    const size_t worker = choose_worker(input, true), detail = choose(input, 256);
    if (worker == WORKERS)
        return;
    trace("worker %zu %s", worker, is_dismissed(worker) ? "ends" : succeeds ? "succeeds" : "fails");
    if (is_dismissed(worker))
        end_worker(worker);
    else if (succeeds && worker >= FIRST_READER && detail > 0)
        pretend_to_read(worker, (sector_size)(detail % SECTOR_SIZES), 1 + detail / 64);
    else
        finish_task(worker, detail % tasks_of(worker),
                    succeeds ? STATUS_OK : faults[detail / 16 % COUNT_OF(faults)]);
}

static void disturb(script *own) {
    static const uint64_t seconds[] = {0, 1, 2, 30};
    const uint64_t what = choose(&own->input, 16);
    const size_t worker = what < 4 ? choose_worker(&own->input, false) : WORKERS;
    if (worker < WORKERS) {
        trace("worker %zu dies", worker);
        end_worker(worker);
    } else if (what < 8 && own->call_count > 0) {
        trace("a client leaves");
        leave(own->calls[own->call_count - 1 - choose(&own->input, 8) % own->call_count]);
    } else if (what < 15) {
        trace("time passes");
        pass_time(seconds[what % COUNT_OF(seconds)] * SECOND_NS + MILLISECOND_NS);
    } else {
        trace("the daemon is told to stop");
        stop_daemon();
    }
}

static void run(choices input) {
    static pretended_call *(*const senders[])(choices *) = {submit_stand_in, submit_stand_in,
                                                            submit_real, send_raw, send_other};
    script own = {input};
    pretend_cores(2);
    engine_limits limits = {.kept_ns = 20 * SECOND_NS, .hung_ns = 25 * SECOND_NS};
    limits.key_bytes = choose(&own.input, 12) * KEY_UNIT;
    limits.queue_jobs = 8 - choose(&own.input, 8);
    limits.queue_bytes = choose(&own.input, 2) ? 1 << 16 : 1 << 30;
    limits.kept_results = 4 - choose(&own.input, 4);
    simulation_open(&limits, choose(&own.input, 3));
    for (size_t step = 0; step < STEPS_MAX && own.input.left > 0; step++) {
        const uint64_t what = choose(&own.input, 16);
        if (what < COUNT_OF(senders))
            own.calls[own.call_count++] = senders[what](&own.input);
        else if (what < 14)
            move_worker(&own.input, what < 13);
        else
            disturb(&own);
    }
    simulation_close();
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    return run_input(run, bytes, size);
}
