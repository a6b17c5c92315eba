// Fuzzes a target: what is known to be worth trying, then random inputs, then AFL++.
#pragma once

#include "fuzzing/target.h"

// Prints what it does and finds. Gives STATUS_FAULT for a finding, which has then been shown.
status fuzz_campaign(const fuzz_request *given, reason *why);
