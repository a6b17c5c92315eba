// A job's input, as a file in memory that passes from process to process. The daemon fills it from
// the request without looking inside the proofs. A reader then parses and checks those, and leaves
// each partition's values in their place for the provers.
#pragma once

#include <openssl/sha.h>

#include "service/protocol/protocol.h"

enum { PARTITIONS_MAX = 126 }; // a non-interactive PoRep's

typedef struct {
    int file; // -1 if there is none
    proof_kind kind;
    size_t bytes;                              // the most that the file will ever hold
    uint8_t fingerprint[SHA256_DIGEST_LENGTH]; // of all that the proof depends on
} job_input;

// Gives STATUS_BAD_INPUT for a field that is missing or cannot be right.
status input_pack(job_input *packed, const proof_request *request, reason *why);
void input_close(job_input *packed);

typedef struct {
    circuit_number circuit;
    size_t partitions;
} input_summary;

// STATUS_BAD_INPUT and STATUS_INVALID are the request's fault, and would recur.
status input_convert(input_summary *found, int file, reason *why);
// From a converted file: filecoin_value_count values, for `free`.
status input_values(scalar **values, int file, const filecoin_shape *shape, size_t partition,
                    reason *why);
