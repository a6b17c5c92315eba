// What the prover's commands ask and tell the user.
#pragma once

#include "cli/command.h"
#include "groth16/key.h"
#include "prover/device.h"

// NOLINTBEGIN(bugprone-macro-parentheses): an initialiser
#define DEVICE_OPTION(name)                                                                        \
    {                                                                                              \
        "--device", "NAME", "cpu, cuda, cards such as cuda:0,1, or auto for any GPU (auto)",       \
            OPTION_TEXT, name, .words = DEVICE_WORDS                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)

// Only an invalid proof or witness is a failure; a fault of the device is not the input's.
static inline int prover_exit_status(status outcome, const reason *why) {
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
