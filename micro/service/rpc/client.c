#include "service/rpc/client.h"

#include <grpc/support/alloc.h>
#include <grpc/support/log.h>

#include "base/check.h"
#include "base/clock.h"
#include "service/rpc/transport.h"

enum { RETRY_MS = 100 };

typedef struct {
    grpc_channel *channel;
    grpc_call *call; // NULL while it has none
    size_t index;
    uint64_t sent;
    grpc_metadata_array first, last;
    grpc_byte_buffer *response;
    grpc_status_code code;
    grpc_slice details;
} lane;

struct connection {
    daemon_access access;
    grpc_completion_queue *queue;
    size_t lane_count;
    lane lanes[];
};

// A failed call says the same, and says it once.
static void stay_quiet(gpr_log_func_args *unused) {
    (void)unused;
}

static grpc_channel *channel_to(const address *where, grpc_channel_credentials *credentials) {
    grpc_arg arguments[] = {
        INTEGER_ARGUMENT(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1),
        INTEGER_ARGUMENT(GRPC_ARG_ENABLE_HTTP_PROXY, 0),
        INTEGER_ARGUMENT(GRPC_ARG_ENABLE_RETRIES, 0),
        INTEGER_ARGUMENT(GRPC_ARG_SERVICE_CONFIG_DISABLE_RESOLUTION, 1),
        INTEGER_ARGUMENT(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, RETRY_MS),
        INTEGER_ARGUMENT(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, RETRY_MS),
        // A socket's path is no authority, and some servers refuse it as one.
        {GRPC_ARG_STRING, GRPC_ARG_DEFAULT_AUTHORITY, .value.string = "localhost"},
    };
    const grpc_channel_args all = {COUNT_OF(arguments) - !*where->path, arguments};
    return grpc_channel_create(where->target, credentials, &all);
}

// If the time runs out, the first call says why.
static void await_connection(connection *link, grpc_channel *channel, gpr_timespec deadline) {
    for (grpc_connectivity_state state;
         (state = grpc_channel_check_connectivity_state(channel, true)) != GRPC_CHANNEL_READY;) {
        grpc_channel_watch_connectivity_state(channel, state, deadline, link->queue, channel);
        if (!grpc_completion_queue_next(link->queue, deadline_in(0), NULL).success)
            return;
    }
}

status connection_open(connection **opened, const daemon_access *access, size_t lanes,
                       reason *why) {
    address where;
    tls_contents tls = {0};
    *opened = NULL;
    if (address_read(&where, access->address, why) != STATUS_OK ||
        tls_read(&tls, &access->tls, why) != STATUS_OK) {
        tls_close(&tls);
        return STATUS_BAD_INPUT;
    }
    gpr_set_log_function(stay_quiet);
    grpc_init();
    connection *link = *opened = g_malloc0(sizeof *link + lanes * sizeof(lane));
    *link = (connection){*access, grpc_completion_queue_create_for_next(NULL), lanes};
    grpc_channel_credentials *credentials =
        tls.authority ? grpc_ssl_credentials_create(tls.authority, &tls.own, NULL, NULL)
                      : grpc_insecure_credentials_create();
    const gpr_timespec deadline = deadline_in(access->wait_seconds);
    for (lane *each = link->lanes; each < link->lanes + lanes; each++) {
        each->channel = channel_to(&where, credentials);
        await_connection(link, each->channel, deadline);
    }
    grpc_channel_credentials_release(credentials);
    tls_close(&tls);
    return STATUS_OK;
}

void connection_close(connection *link) {
    if (!link)
        return;
    for (size_t i = 0; i < link->lane_count; i++)
        grpc_channel_destroy(link->lanes[i].channel);
    grpc_completion_queue_shutdown(link->queue);
    grpc_completion_queue_next(link->queue, deadline_in(0), NULL);
    grpc_completion_queue_destroy(link->queue);
    g_free(link);
    grpc_shutdown_blocking();
}

static void begin_call(connection *link, lane *own, const call_batch *batch, size_t index) {
    g_autofree char *name = method_path(batch->method);
    const grpc_slice path = grpc_slice_from_copied_string(name);
    grpc_byte_buffer *request = buffer_of(batch->request(batch->context, index));
    *own = (lane){own->channel,
                  grpc_channel_create_call(own->channel, NULL, 0, link->queue, path, NULL,
                                           deadline_in(link->access.timeout_seconds), NULL),
                  index, clock_wall_ns()};
    const grpc_op operations[] = {
        {GRPC_OP_SEND_INITIAL_METADATA},
        {GRPC_OP_SEND_MESSAGE, .data.send_message = {request}},
        {GRPC_OP_SEND_CLOSE_FROM_CLIENT},
        {GRPC_OP_RECV_INITIAL_METADATA, .data.recv_initial_metadata = {&own->first}},
        {GRPC_OP_RECV_MESSAGE, .data.recv_message = {&own->response}},
        {GRPC_OP_RECV_STATUS_ON_CLIENT,
         .data.recv_status_on_client = {&own->last, &own->code, &own->details}},
    };
    CHECK(grpc_call_start_batch(own->call, operations, COUNT_OF(operations), own, NULL) ==
          GRPC_CALL_OK);
    grpc_byte_buffer_destroy(request);
    grpc_slice_unref(path);
}

static void explain(call_ending *ending, const connection *link, const lane *own) {
    static const char *const names[] = {"OK",
                                        "CANCELLED",
                                        "UNKNOWN",
                                        "INVALID_ARGUMENT",
                                        "DEADLINE_EXCEEDED",
                                        "NOT_FOUND",
                                        "ALREADY_EXISTS",
                                        "PERMISSION_DENIED",
                                        "RESOURCE_EXHAUSTED",
                                        "FAILED_PRECONDITION",
                                        "ABORTED",
                                        "OUT_OF_RANGE",
                                        "UNIMPLEMENTED",
                                        "INTERNAL",
                                        "UNAVAILABLE",
                                        "DATA_LOSS",
                                        "UNAUTHENTICATED"};
    char *details = grpc_slice_to_c_string(own->details);
    // gRPC nests its causes, and the last is the one that tells.
    if (g_str_has_prefix(details, "failed to connect"))
        reason_set(&ending->why, "cannot connect to %s:%s%s", link->access.address,
                   strrchr(details, ':') ? strrchr(details, ':') + 1 : "",
                   strstr(details, "Socket closed") || strstr(details, "andshake")
                       ? "; do both sides use TLS, and trust each other's certificate?"
                       : "");
    else
        reason_set(&ending->why, "%s: %s (%s)", link->access.address, details,
                   names[(size_t)own->code < COUNT_OF(names) ? own->code : GRPC_STATUS_UNKNOWN]);
    gpr_free(details);
}

// The response is for message_free.
static call_ending end_call(const connection *link, lane *own, method which) {
    call_ending ending = {own->index, own->sent, clock_wall_ns(), own->code,
                          buffer_decode(own->response, method_descriptor(which)->output)};
    if (own->code != GRPC_STATUS_OK) {
        message_free((void *)g_steal_pointer(&ending.response));
        explain(&ending, link, own);
    } else if (!ending.response) {
        ending.code = GRPC_STATUS_INTERNAL;
        reason_set(&ending.why, "%s did not answer with a %s", link->access.address,
                   method_descriptor(which)->output->name);
    }
    grpc_slice_unref(own->details);
    grpc_metadata_array_destroy(&own->first);
    grpc_metadata_array_destroy(&own->last);
    grpc_call_unref(g_steal_pointer(&own->call));
    return ending;
}

static lane *next_to_end(connection *link) {
    return grpc_completion_queue_next(link->queue, deadline_in(0), NULL).tag;
}

status connection_run(connection *link, const call_batch *batch, reason *why) {
    status outcome = STATUS_OK;
    size_t begun = 0;
    for (; begun < MIN(batch->count, link->lane_count); begun++)
        begin_call(link, &link->lanes[begun], batch, begun);
    for (size_t ended = 0; ended < begun; ended++) {
        lane *own = next_to_end(link);
        const call_ending ending = end_call(link, own, batch->method);
        if (outcome == STATUS_OK)
            outcome = batch->ended(batch->context, &ending, why);
        message_free((void *)ending.response);
        if (outcome == STATUS_OK && begun < batch->count)
            begin_call(link, own, batch, begun++);
        for (size_t i = 0; i < link->lane_count && outcome != STATUS_OK; i++)
            if (link->lanes[i].call)
                grpc_call_cancel(link->lanes[i].call, NULL);
    }
    return outcome;
}

status call_status(const call_ending *ending, reason *why) {
    if (ending->code == CODE_OK)
        return STATUS_OK;
    return FAIL(why, ending->code == CODE_UNAVAILABLE ? STATUS_UNAVAILABLE : STATUS_BAD_INPUT, "%s",
                ending->why.text);
}

static const void *the_request(void *request, size_t index) {
    (void)index;
    return request;
}

int connection_call(connection *link, void *response, method which, const void *request,
                    reason *why) {
    begin_call(link, link->lanes, &(call_batch){which, 1, (void *)request, the_request}, 0);
    const call_ending ending = end_call(link, next_to_end(link), which);
    memcpy(response, &ending.response, sizeof ending.response);
    call_status(&ending, why);
    return ending.code;
}
