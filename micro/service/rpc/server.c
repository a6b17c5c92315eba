#include "service/rpc/server.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

#include "service/rpc/listen.h"
#include "service/rpc/standard.h"

// Decoding, hashing and storing take about 3 ms a MiB, during which no other call is answered.
enum { SMALL_REQUEST_BYTES = 1 << 20 };
// Fewer than a pipe holds, so the main thread never waits for the decoder.
enum { DECODING_MAX = 256 };
enum {
    ACCEPTING = 16,
    EVENTS_A_TURN = 64,
    KEEPALIVE_MS = 30000,
    FAREWELL_MS = 2000,
    IDLE_MS = 200
};

typedef struct server_call server_call;

// What to do when an operation ends. It is gRPC's tag for that.
typedef struct {
    server_call *call;
    void (*then)(server_call *call, bool succeeded);
} step;

struct server_call {
    engine_call work; // first, so that it leads here
    grpc_call *handle;
    grpc_call_details details;
    grpc_metadata_array metadata;
    grpc_byte_buffer *request;
    int route, cancelled;
    size_t steps; // that are under way; it is freed with the last
    bool in_engine, gone, greeted, sending;
    bool watches_us, told_serving; // a health watch
};

typedef struct {
    step *ended;
    size_t succeeded;
} event;

static struct {
    grpc_server *handle;
    grpc_completion_queue *queue;
    engine *served; // NULL while it closes
    bool started, serving;
    size_t steps, decoding;
    GQueue watchers;
    int events[2], large[2]; // pipes: to the main thread, and to the decoder
    pthread_t poller, decoder;
} server;

static step *step_begin(server_call *call, void (*then)(server_call *, bool)) {
    step *begun = g_new(step, 1);
    *begun = (step){call, then};
    server.steps++;
    if (call)
        call->steps++;
    return begun;
}

static void step_end(step *ended, bool succeeded) {
    server_call *call = ended->call;
    if (ended->then)
        ended->then(call, succeeded);
    g_free(ended);
    server.steps--;
    if (!call || --call->steps > 0)
        return;
    call_close(&call->work);
    if (call->handle)
        grpc_call_unref(call->handle);
    grpc_call_details_destroy(&call->details);
    grpc_metadata_array_destroy(&call->metadata);
    g_free(call);
}

static void pass_on(int pipe, event item) {
    CHECK(TEMP_FAILURE_RETRY(write(pipe, &item, sizeof item)) == sizeof item);
}

static void start_batch(server_call *call, const grpc_op *operations, size_t count,
                        void (*then)(server_call *, bool)) {
    CHECK(grpc_call_start_batch(call->handle, operations, count, step_begin(call, then), NULL) ==
          GRPC_CALL_OK);
}

// Takes the response. Either it or the status may be NULL.
static void send_to(server_call *call, grpc_byte_buffer *response, const grpc_op *last,
                    void (*then)(server_call *, bool)) {
    grpc_op operations[3];
    size_t count = 0;
    if (!call->greeted)
        operations[count++] = (grpc_op){GRPC_OP_SEND_INITIAL_METADATA};
    if (response)
        operations[count++] = (grpc_op){GRPC_OP_SEND_MESSAGE, .data.send_message = {response}};
    if (last)
        operations[count++] = *last;
    call->greeted = true;
    start_batch(call, operations, count, then);
    if (response)
        grpc_byte_buffer_destroy(response);
}

static void finish(server_call *call, grpc_byte_buffer *response, call_code code,
                   const char *error) {
    grpc_slice details = grpc_slice_from_copied_string(error ? error : "");
    const grpc_op last = {GRPC_OP_SEND_STATUS_FROM_SERVER,
                          .data.send_status_from_server = {.status = (grpc_status_code)code,
                                                           .status_details = &details}};
    send_to(call, response, &last, NULL);
    grpc_slice_unref(details);
}

static void answer(engine_call *work, call_code code, const void *response, const char *error) {
    server_call *call = (server_call *)work;
    call->in_engine = false;
    finish(call, response ? buffer_of(response) : NULL, code, error);
}

static void decode(server_call *call) {
    const grpc_slice bytes = buffer_flatten(g_steal_pointer(&call->request));
    call_decode(&call->work, (method)call->route, GRPC_SLICE_START_PTR(bytes),
                GRPC_SLICE_LENGTH(bytes));
    grpc_slice_unref(bytes);
}

static void give_to_engine(server_call *call) {
    if (call->gone)
        return;
    if (!server.served) {
        finish(call, NULL, CODE_UNAVAILABLE, "the daemon is shutting down");
        return;
    }
    call->in_engine = true;
    call->work.answer = answer;
    engine_take(server.served, &call->work);
}

static void on_decoded(server_call *call, bool succeeded) {
    (void)succeeded;
    server.decoding--;
    give_to_engine(call);
}

static bool is_submission(const server_call *call) {
    return call->route == METHOD_SUBMIT || call->route == METHOD_PROVE;
}

static void take_large(server_call *call) {
    if (is_submission(call) && server.decoding < DECODING_MAX) {
        server.decoding++;
        pass_on(server.large[1], (event){step_begin(call, on_decoded), true});
        return;
    }
    grpc_byte_buffer_destroy(g_steal_pointer(&call->request));
    finish(call, NULL, CODE_RESOURCE_EXHAUSTED,
           is_submission(call) ? "too many large requests have come at once"
                               : "only a request for a proof may be over 1 MiB");
}

static void tell_watcher(server_call *call);

static void on_told(server_call *call, bool succeeded) {
    call->sending = false;
    if (succeeded && call->watches_us && call->told_serving != server.serving)
        tell_watcher(call);
}

static void tell_watcher(server_call *call) {
    if (call->sending || call->gone)
        return;
    call->sending = true;
    call->told_serving = server.serving;
    send_to(call, health_response(call->watches_us, server.serving), NULL, on_told);
}

static void answer_health(server_call *call) {
    const bool ours = health_is_ours(g_steal_pointer(&call->request));
    if (call->route == ROUTE_HEALTH_CHECK && ours) {
        finish(call, health_response(true, server.serving), CODE_OK, NULL);
    } else if (call->route == ROUTE_HEALTH_CHECK) {
        finish(call, NULL, CODE_NOT_FOUND, "there is no such service");
    } else if (!call->gone) {
        call->watches_us = ours;
        g_queue_push_tail(&server.watchers, call);
        tell_watcher(call);
    }
}

static void receive(server_call *call, bool may);

static void on_received(server_call *call, bool succeeded) {
    if (!call->request) {
        if (is_submission(call))
            fputs("assay: outcome=refused error=\"a request was cut off, or was over "
                  "--request-limit\"\n",
                  stderr);
        const bool has_ended = succeeded && call->route == ROUTE_REFLECTION;
        finish(call, NULL, has_ended ? CODE_OK : CODE_INVALID_ARGUMENT,
               has_ended ? NULL : "the call has no request");
    } else if (grpc_byte_buffer_length(call->request) > SMALL_REQUEST_BYTES) {
        take_large(call);
    } else if (call->route == ROUTE_REFLECTION) {
        send_to(call, reflection_response(g_steal_pointer(&call->request)), NULL, receive);
    } else if (call->route >= METHODS) {
        answer_health(call);
    } else {
        decode(call);
        give_to_engine(call);
    }
}

static void receive(server_call *call, bool may) {
    if (may)
        start_batch(call, &(grpc_op){GRPC_OP_RECV_MESSAGE, .data.recv_message = {&call->request}},
                    1, on_received);
}

// After its status has been sent, or else its client has left or its deadline has passed.
static void on_closed(server_call *call, bool succeeded) {
    (void)succeeded;
    call->gone = true;
    g_queue_remove(&server.watchers, call);
    if (call->in_engine)
        engine_abandon(server.served, &call->work);
}

static void accept_call(void);

static void on_accepted(server_call *call, bool succeeded) {
    if (server.served)
        accept_call();
    if (!succeeded)
        return;
    start_batch(
        call,
        &(grpc_op){GRPC_OP_RECV_CLOSE_ON_SERVER, .data.recv_close_on_server = {&call->cancelled}},
        1, on_closed);
    call->route = route_of(call->details.method);
    if (call->route == ROUTE_UNKNOWN)
        finish(call, NULL, CODE_UNIMPLEMENTED, "there is no such method");
    else
        receive(call, true);
}

static void accept_call(void) {
    server_call *call = g_new0(server_call, 1);
    call->work.input.file = -1;
    grpc_call_details_init(&call->details);
    grpc_metadata_array_init(&call->metadata);
    CHECK(grpc_server_request_call(server.handle, &call->handle, &call->details, &call->metadata,
                                   server.queue, server.queue,
                                   step_begin(call, on_accepted)) == GRPC_CALL_OK);
}

static void *poll_network(void *unused) {
    for (;;) {
        const grpc_event next = grpc_completion_queue_next(server.queue, deadline_in(0), NULL);
        if (next.type == GRPC_QUEUE_SHUTDOWN)
            return unused;
        pass_on(server.events[1], (event){next.tag, next.success != 0});
    }
}

static void *decode_large(void *unused) {
    for (event next;
         TEMP_FAILURE_RETRY(read(server.large[0], &next, sizeof next)) == sizeof next;) {
        decode(next.ended->call);
        pass_on(server.events[1], next);
    }
    return unused;
}

status server_open(address *where, const tls_files *tls, const server_limits *limits, reason *why) {
    grpc_init();
    grpc_resource_quota *quota = grpc_resource_quota_create("requests");
    grpc_resource_quota_resize(quota, limits->arriving_bytes);
    grpc_arg arguments[] = {
        INTEGER_ARGUMENT(GRPC_ARG_MAX_RECEIVE_MESSAGE_LENGTH, limits->request_bytes),
        // Or a second daemon would silently share the port.
        INTEGER_ARGUMENT(GRPC_ARG_ALLOW_REUSEPORT, 0),
        // A compressed request's size says nothing of its memory.
        INTEGER_ARGUMENT(GRPC_COMPRESSION_CHANNEL_ENABLED_ALGORITHMS_BITSET,
                         1 << GRPC_COMPRESS_NONE),
        // Finds a client whose machine has gone, while its call waits.
        INTEGER_ARGUMENT(GRPC_ARG_KEEPALIVE_TIME_MS, KEEPALIVE_MS),
        INTEGER_ARGUMENT(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0),
        {GRPC_ARG_POINTER, GRPC_ARG_RESOURCE_QUOTA,
         .value.pointer = {quota, grpc_resource_quota_arg_vtable()}},
    };
    server.handle = grpc_server_create(&(grpc_channel_args){COUNT_OF(arguments), arguments}, NULL);
    grpc_resource_quota_unref(quota);
    server.queue = grpc_completion_queue_create_for_next(NULL);
    grpc_server_register_completion_queue(server.handle, server.queue, NULL);
    CHECK(pipe2(server.events, O_CLOEXEC) == 0 && pipe2(server.large, O_CLOEXEC) == 0 &&
          fcntl(server.events[0], F_SETFL, O_NONBLOCK) == 0);
    CHECK(pthread_create(&server.poller, NULL, poll_network, NULL) == 0 &&
          pthread_create(&server.decoder, NULL, decode_large, NULL) == 0);
    return server_listen(server.handle, where, tls, why);
}

int server_start(engine *served) {
    server.served = served;
    server.started = server.serving = true;
    grpc_server_start(server.handle);
    for (size_t i = 0; i < ACCEPTING; i++)
        accept_call();
    return server.events[0];
}

void server_dispatch(void) {
    event events[EVENTS_A_TURN];
    const ssize_t got = read(server.events[0], events, sizeof events);
    for (ssize_t i = 0; i < got / (ssize_t)sizeof *events; i++)
        step_end(events[i].ended, events[i].succeeded);
}

void server_stop_serving(void) {
    server.serving = false;
    for (GList *at = server.watchers.head; at; at = at->next)
        if (((server_call *)at->data)->watches_us)
            tell_watcher(at->data);
}

void server_close(void) {
    const uint64_t began = clock_wall_ns();
    server.served = NULL;
    if (!server.started)
        grpc_server_start(server.handle);
    for (GList *at = server.watchers.head; at; at = at->next) {
        server_call *watcher = at->data;
        watcher->gone = true;
        finish(watcher, NULL, CODE_UNAVAILABLE, "the daemon is shutting down");
    }
    grpc_server_shutdown_and_notify(server.handle, server.queue, step_begin(NULL, NULL));
    while (server.steps > 0) {
        // With no call left, what holds it up is a client that is idle.
        if (clock_wall_ns() - began > (server.steps > 1 ? FAREWELL_MS : IDLE_MS) * MILLISECOND_NS)
            grpc_server_cancel_all_calls(server.handle);
        poll(&(struct pollfd){server.events[0], POLLIN}, 1, IDLE_MS / 4);
        server_dispatch();
    }
    grpc_server_destroy(server.handle);
    grpc_completion_queue_shutdown(server.queue);
    close(server.large[1]);
    pthread_join(server.poller, NULL);
    pthread_join(server.decoder, NULL);
    grpc_completion_queue_destroy(server.queue);
    grpc_shutdown_blocking();
}
