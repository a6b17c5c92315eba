// One call of the protocol, decoded and checked as far as that needs no state.
#pragma once

#include <glib.h>

#include "service/workers/input.h"

enum { REQUEST_ID_MAX = 256 };

typedef struct engine_call engine_call;

// `response` is the method's message if the code is CODE_OK, and otherwise there is an `error`.
// Neither outlasts the call. It must not call the engine.
typedef void call_answer(engine_call *call, call_code code, const void *response,
                         const char *error);

struct engine_call {
    method method;
    call_code refusal; // CODE_OK, or else there is a reason
    reason why;

    char id[2 * REQUEST_ID_MAX]; // of the request or the job
    job_input input;
    priority priority;
    uint64_t timeout_ms;
    circuit_number circuit;

    call_answer *answer; // for the caller to set

    // The engine's, while the call waits for a job or else for a key.
    GList link;
    struct job *job;
    uint64_t arrived;
};

// Any thread may call it. It takes time in proportion to the size.
void call_decode(engine_call *call, method which, const uint8_t *bytes, size_t size);
void call_close(engine_call *call);
