// The checks that a variant passes before it is measured.
#pragma once

#include "harness/worker.h"

// Builds the case's input, unless that has been done. A failure is recorded in `asking`.
bool gate_prepare_input(crew *team, contender *asking);

// Records the outcome in the contender. If `resident` is set, the worker of a resident variant is
// left running in it, so that its costly start is not paid twice.
void gate_contender(crew *team, contender *one, worker *resident);

// The reason for failing a variant whose digest is not that of the variant `expected_of`.
const char *digest_mismatch(uint64_t digest, const char *expected_of, uint64_t expected);
