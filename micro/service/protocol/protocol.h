// cuzk's protocol in assay's terms. Nothing here needs gRPC, and any thread may call it.
#pragma once

#include <generated/proving.pb-c.h>

#include "base/status.h"
#include "filecoin/shape.h"

// In the order of proving.proto.
typedef enum {
    METHOD_SUBMIT,
    METHOD_AWAIT,
    METHOD_PROVE,
    METHOD_CANCEL,
    METHOD_STATUS,
    METHOD_METRICS,
    METHOD_PRELOAD,
    METHOD_EVICT,
    METHODS
} method;

static inline const ProtobufCMethodDescriptor *method_descriptor(method which) {
    return &cuzk__v1__proving_engine__descriptor.methods[which];
}

// gRPC's status codes, as far as the daemon gives them.
typedef enum {
    CODE_OK = 0,
    CODE_INVALID_ARGUMENT = 3,
    CODE_NOT_FOUND = 5,
    CODE_RESOURCE_EXHAUSTED = 8,
    CODE_FAILED_PRECONDITION = 9,
    CODE_UNIMPLEMENTED = 12,
    CODE_UNAVAILABLE = 14,
} call_code;

typedef Cuzk__V1__SubmitProofRequest proof_request;
typedef Cuzk__V1__AwaitProofResponse proof_result;

typedef Cuzk__V1__AwaitProofResponse__Status job_outcome;
#define JOB_UNFINISHED CUZK__V1__AWAIT_PROOF_RESPONSE__STATUS__UNKNOWN
#define JOB_COMPLETED CUZK__V1__AWAIT_PROOF_RESPONSE__STATUS__COMPLETED
#define JOB_FAILED CUZK__V1__AWAIT_PROOF_RESPONSE__STATUS__FAILED
#define JOB_CANCELLED CUZK__V1__AWAIT_PROOF_RESPONSE__STATUS__CANCELLED
#define JOB_TIMED_OUT CUZK__V1__AWAIT_PROOF_RESPONSE__STATUS__TIMEOUT
// It takes any number, since a peer may send one.
const char *job_outcome_name(job_outcome outcome);

// One below the protocol's numbers.
typedef enum {
    PRIORITY_LOW,
    PRIORITY_NORMAL,
    PRIORITY_HIGH,
    PRIORITY_CRITICAL,
    PRIORITIES
} priority;
extern const char *const priority_names[PRIORITIES];

typedef struct {
    Cuzk__V1__ProofKind number;
    const char *queue;   // in GetStatus
    const char *circuit; // how its circuits' ids begin
    priority usual;
} kind_facts;

extern const kind_facts kinds[PROOF_KINDS];

// A kind and a sector size, and so a key, as key_label numbers them.
typedef int circuit_number;
enum { CIRCUITS = PROOF_KINDS * SECTOR_SIZES, NO_CIRCUIT = -1 };

static inline proof_kind kind_of_circuit(circuit_number which) {
    return (proof_kind)(which / SECTOR_SIZES);
}

static inline filecoin_shape shape_of_circuit(circuit_number which) {
    return filecoin_shape_of(kind_of_circuit(which), (sector_size)(which % SECTOR_SIZES));
}

typedef struct {
    char text[16];
} circuit_name;

// Such as "porep-32g".
circuit_name circuit_id(circuit_number which);
status circuit_find(circuit_number *found, const char *id, reason *why);

// NULL unless the bytes are such a message, and take little more memory than that once decoded.
ProtobufCMessage *message_decode(const ProtobufCMessageDescriptor *type, const uint8_t *bytes,
                                 size_t size);
// NULL is ignored.
void message_free(void *message);
