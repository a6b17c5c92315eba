#include "service/protocol/protocol.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const priority_names[PRIORITIES] = {"low", "normal", "high", "critical"};

const kind_facts kinds[PROOF_KINDS] = {
    [KIND_POREP] = {CUZK__V1__PROOF_KIND__POREP_SEAL_COMMIT, "porep-c2", "porep", PRIORITY_NORMAL},
    [KIND_WINDOW_POST] = {CUZK__V1__PROOF_KIND__WINDOW_POST_PARTITION, "window-post", "wpost",
                          PRIORITY_HIGH},
    [KIND_WINNING_POST] = {CUZK__V1__PROOF_KIND__WINNING_POST, "winning-post", "winning",
                           PRIORITY_CRITICAL},
    [KIND_SNAP] = {CUZK__V1__PROOF_KIND__SNAP_DEALS_UPDATE, "snap-update", "snap", PRIORITY_NORMAL},
};

const char *job_outcome_name(job_outcome outcome) {
    static const char *const names[] = {"unknown", "completed", "failed", "cancelled", "timed out"};
    return names[(size_t)outcome < COUNT_OF(names) ? outcome : JOB_UNFINISHED];
}

circuit_name circuit_id(circuit_number which) {
    static const char *const sizes[SECTOR_SIZES] = {"2k", "8m", "512m", "32g", "64g"};
    circuit_name id;
    snprintf(id.text, sizeof id.text, "%s-%s", kinds[kind_of_circuit(which)].circuit,
             sizes[which % SECTOR_SIZES]);
    return id;
}

status circuit_find(circuit_number *found, const char *id, reason *why) {
    for (*found = 0; *found < CIRCUITS; ++*found)
        if (strcmp(circuit_id(*found).text, id) == 0)
            return STATUS_OK;
    return FAIL(why, STATUS_BAD_INPUT,
                "there is no circuit '%.40s'; an id is porep, wpost, winning or snap, and then "
                "-2k, -8m, -512m, -32g or -64g",
                id);
}

static void *take_from_allowance(void *context, size_t bytes) {
    size_t *left = context;
    if (bytes > *left)
        return NULL;
    *left -= bytes;
    return malloc(bytes);
}

static void give_back(void *context, void *block) {
    (void)context;
    free(block);
}

// An empty field takes two bytes on the wire and about fifty in the decoder.
ProtobufCMessage *message_decode(const ProtobufCMessageDescriptor *type, const uint8_t *bytes,
                                 size_t size) {
    size_t allowance = size + (1 << 20);
    ProtobufCAllocator bounded = {take_from_allowance, give_back, &allowance};
    return protobuf_c_message_unpack(type, &bounded, size, size ? bytes : (const uint8_t *)"");
}

void message_free(void *message) {
    protobuf_c_message_free_unpacked(message, NULL);
}
