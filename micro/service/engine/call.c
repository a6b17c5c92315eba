#include "service/engine/call.h"

#include <string.h>

// An id is sent back and logged, and other libraries refuse a string that is not UTF-8.
static status read_id(engine_call *call, const char *id, const char *field, size_t most) {
    bool plain = strlen(id) <= most && g_utf8_validate(id, -1, NULL);
    for (const char *at = id; plain && *at; at = g_utf8_next_char(at))
        plain = !g_unichar_iscntrl(g_utf8_get_char(at));
    if (!plain)
        return FAIL(&call->why, STATUS_BAD_INPUT,
                    "%s must be at most %zu bytes of UTF-8, with no control character", field,
                    most);
    g_strlcpy(call->id, id, sizeof call->id);
    return STATUS_OK;
}

static status read_job_id(engine_call *call, const char *id) {
    return read_id(call, id, "job_id", sizeof call->id - 1);
}

static status read_submission(engine_call *call, const proof_request *request) {
    if (!request)
        return FAIL(&call->why, STATUS_BAD_INPUT, "the field submit is missing");
    if (read_id(call, request->request_id, "request_id", REQUEST_ID_MAX) != STATUS_OK)
        return STATUS_BAD_INPUT;
    if ((unsigned)request->priority > PRIORITIES)
        return FAIL(&call->why, STATUS_BAD_INPUT, "priority must be 0 to %d, and is %d", PRIORITIES,
                    (int)request->priority);
    const status outcome = input_pack(&call->input, request, &call->why);
    if (outcome == STATUS_OK)
        call->priority =
            request->priority ? (priority)(request->priority - 1) : kinds[call->input.kind].usual;
    return outcome;
}

static status read_fields(engine_call *call, const void *request) {
    switch (call->method) {
    case METHOD_SUBMIT:
        return read_submission(call, request);
    case METHOD_PROVE:
        return read_submission(call, ((const Cuzk__V1__ProveRequest *)request)->submit);
    case METHOD_AWAIT:
        call->timeout_ms = ((const Cuzk__V1__AwaitProofRequest *)request)->timeout_ms;
        return read_job_id(call, ((const Cuzk__V1__AwaitProofRequest *)request)->job_id);
    case METHOD_CANCEL:
        return read_job_id(call, ((const Cuzk__V1__CancelProofRequest *)request)->job_id);
    case METHOD_PRELOAD:
        return circuit_find(&call->circuit,
                            ((const Cuzk__V1__PreloadSrsRequest *)request)->circuit_id, &call->why);
    case METHOD_EVICT:
        return circuit_find(&call->circuit,
                            ((const Cuzk__V1__EvictSrsRequest *)request)->circuit_id, &call->why);
    default:
        return STATUS_OK;
    }
}

void call_decode(engine_call *call, method which, const uint8_t *bytes, size_t size) {
    *call = (engine_call){which, .input.file = -1, .circuit = NO_CIRCUIT};
    const ProtobufCMessageDescriptor *type = method_descriptor(which)->input;
    ProtobufCMessage *request = message_decode(type, bytes, size);
    const status outcome =
        request ? read_fields(call, request)
                : FAIL(&call->why, STATUS_BAD_INPUT,
                       "the request is not a %s, or has too many fields", type->name);
    message_free(request);
    call->refusal = outcome == STATUS_OK          ? CODE_OK
                    : outcome == STATUS_NO_MEMORY ? CODE_RESOURCE_EXHAUSTED
                                                  : CODE_INVALID_ARGUMENT;
}

void call_close(engine_call *call) {
    input_close(&call->input);
}
