// What the prover's commands tell the user.
#pragma once

#include "cli/commands.h"
#include "groth16/key.h"

// Gives the reason too, if there is one.
static inline int exit_status_of(status outcome, const reason *why) {
    if (outcome == STATUS_OK)
        return EXIT_FINE;
    complain(why->text);
    return outcome == STATUS_INVALID ? EXIT_FAILED : EXIT_USAGE;
}

static inline void warn_if_unsafe(const verifying_key *key, const char *name) {
    if (key->unsafe)
        complain(text_format("warning: %s is UNSAFE, and for benchmarks only: its trapdoor is "
                             "known, so anyone can forge its proofs",
                             name));
}
