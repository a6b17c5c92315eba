// assay filecoin COMMAND KIND ...: each is one file in cli/filecoin/, and one row here.
#include "cli/command.h"

extern const command filecoin_command;
extern const command filecoin_digest_command;
extern const command filecoin_vanilla_command;
extern const command filecoin_setup_command, filecoin_prove_command, filecoin_verify_command;

// In the order of the help.
static const command *const subcommands[] = {
    &filecoin_vanilla_command, &filecoin_setup_command,  &filecoin_prove_command,
    &filecoin_verify_command,  &filecoin_digest_command, NULL,
};

// Runs only if no subcommand was named.
static int run(const text_list *operands) {
    text_list valid = subcommand_words(&filecoin_command);
    if (operands->count == 0)
        return complain(text_format("filecoin needs one of: %s", text_join(&valid, ", ")));
    return complain(text_format("there is no command 'filecoin %s'; %s", operands->items[0],
                                text_suggest(operands->items[0], &valid)));
}

const command filecoin_command = {
    .name = "filecoin",
    .usage = "COMMAND KIND ...",
    .help = "inputs, keys and proofs for Filecoin's circuits",
    .example = "assay filecoin vanilla --help",
    .run = run,
    .operands_max = SIZE_MAX,
    .flags = ENDS_IN_COMMAND,
    .subcommands = subcommands,
};
