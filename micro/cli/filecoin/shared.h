// What the commands of `assay filecoin` share. Each takes KIND as its first operand.
#pragma once

#include "cli/command.h"
#include "filecoin/vanilla/vanilla.h"

typedef struct {
    const char *sector_size, *randomness, *registered_proof;
    int64_t miner_id, sector_id; // -1 unless they were given
} filecoin_options;

extern filecoin_options filecoin_given;

// NOLINTBEGIN(bugprone-macro-parentheses): initialisers
#define SECTOR_SIZE_OPTION                                                                         \
    {                                                                                              \
        "--sector-size", "SIZE", "2KiB, 8MiB, 512MiB, 32GiB or 64GiB", OPTION_TEXT,                \
            &filecoin_given.sector_size, .words = SECTOR_SIZE_WORDS                                \
    }
#define MINER_OPTION                                                                               \
    {                                                                                              \
        "--miner-id", "N", "the miner's number (1000)", OPTION_WHOLE, &filecoin_given.miner_id, 0, \
            INT64_MAX                                                                              \
    }
#define SECTOR_ID_OPTION                                                                           \
    {                                                                                              \
        "--sector-id", "N", "the sector's number, where no file holds it", OPTION_WHOLE,           \
            &filecoin_given.sector_id, 0, INT64_MAX                                                \
    }
#define RANDOMNESS_OPTION                                                                          \
    { "--randomness", "HEX", "a PoSt's 32 bytes (zeros)", OPTION_TEXT, &filecoin_given.randomness }
#define REGISTERED_OPTION                                                                          \
    {                                                                                              \
        "--registered-proof", "NAME", "upstream's name of the proof type (the current one)",       \
            OPTION_TEXT, &filecoin_given.registered_proof                                          \
    }
// What filecoin_context reads.
#define CONTEXT_OPTIONS MINER_OPTION, SECTOR_ID_OPTION, RANDOMNESS_OPTION, REGISTERED_OPTION
// NOLINTEND(bugprone-macro-parentheses)

// For a command's `list_operands`.
text_list filecoin_kinds(void);
status filecoin_kind(proof_kind *kind, const char *word, reason *why);
// From KIND and --sector-size, which must have been given.
status filecoin_asked_shape(filecoin_shape *shape, const char *kind_word, reason *why);
status filecoin_context(vanilla_context *context, reason *why);
// `path` names the input.
status filecoin_check_partition(const vanilla *input, const char *path, size_t partition,
                                reason *why);
// Reads a vanilla proof in that context, and shows progress. It does not check it.
status filecoin_read_input(vanilla **opened, const char *kind_word, const char *path, reason *why);
