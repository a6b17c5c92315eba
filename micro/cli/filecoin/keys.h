// What the commands that take a folder of keys share.
#pragma once

#include "cli/commands/prover_outcome.h"
#include "cli/filecoin/shared.h"

// NOLINTBEGIN(bugprone-macro-parentheses): initialisers
#define PARAMS_OPTION(help, folder)                                                                \
    { "--params", "DIR", help, OPTION_TEXT, folder }
// NOLINTEND(bugprone-macro-parentheses)

static inline const char *key_title(const filecoin_shape *shape) {
    return text_format("the key for %s at %s", proof_kind_names[shape->kind],
                       sector_size_names[shape->size]);
}
