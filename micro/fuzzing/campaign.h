// Fuzzes a target: what is known to be worth trying, then random inputs, then AFL++.
#pragma once

#include "fuzzing/afl.h"

typedef struct {
    size_t random_inputs;
    afl_progress afl; // all zero if it did not run
    // The rest is of a finding.
    const char *cause; // the same for inputs that fail in the same way
    const char *replay;
    text_list trace;
    bool is_new; // it was not among the findings already
} fuzz_record;

// Prints what it does and finds. Gives STATUS_FAULT for a finding, which has then been shown.
status fuzz_campaign(fuzz_record *record, const fuzz_request *given, reason *why);
