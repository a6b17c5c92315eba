// What the commands that take a folder of keys share.
#pragma once

#include "cli/commands/prover_outcome.h"
#include "cli/filecoin/shared.h"
#include "prover/device.h"

// NOLINTBEGIN(bugprone-macro-parentheses): initialisers
#define PARAMS_OPTION(help, folder)                                                                \
    { "--params", "DIR", help, OPTION_TEXT, folder }
#define DEVICE_OPTION(name)                                                                        \
    {                                                                                              \
        "--device", "NAME", "cpu, cuda, or auto for the GPU if there is one (auto)", OPTION_TEXT,  \
            name, .words = DEVICE_WORDS                                                            \
    }
// NOLINTEND(bugprone-macro-parentheses)

static inline status device_named(device_choice *choice, const char *name, reason *why) {
    static const assay_option devices = {.name = "--device", .words = DEVICE_WORDS};
    status outcome = option_validate(&devices, name, why);
    *choice = outcome == STATUS_OK ? (device_choice)option_word(&devices, name) : DEVICE_AUTO;
    return outcome;
}

static inline const char *key_title(const filecoin_shape *shape) {
    return text_format("the key for %s at %s", proof_kind_names[shape->kind],
                       sector_size_names[shape->size]);
}
