// A command of assay's. Each is one file in commands/, and one row of the list in command.c.
#pragma once

#include "cli/options.h"

enum { EXIT_FINE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_SLOWER = 3 };

enum {
    NEEDS_CATALOG = 1,   // of cases, with those of --load
    NEEDS_FRESH = 2,     // a binary that is not stale
    RUNS_PROCESSES = 4,  // and so handles Ctrl-C itself
    ENDS_IN_COMMAND = 8, // its operands are another program's words
    TAKES_CASE = 16,     // as its operand
    MEASURES = NEEDS_CATALOG | NEEDS_FRESH | RUNS_PROCESSES,
};

typedef struct command {
    const char *name, *usage, *help, *example;
    // Gives the exit status.
    int (*run)(const text_list *operands);
    size_t operands_min, operands_max;
    unsigned flags;
    const option *options;            // ends at one with no name
    text_list (*list_operands)(void); // for completion, or NULL
    size_t (*operands_wanted)(void);  // if the options so far decide that, or NULL
    // Ends with NULL. Their names are two words, of which the first is this command's.
    const struct command *const *subcommands;
} command;

// Ends with NULL.
extern const command *const commands[];
// NULL if there is none.
const command *command_named(const char *name);
// The second words of its subcommands' names.
text_list subcommand_words(const command *own);
// NULL if there is none. `own` may be NULL too.
const command *subcommand_named(const command *own, const char *word);

// Prints "assay: ..." on stderr, and gives EXIT_USAGE.
int complain(const char *message);
// Prints the reason too, if there is one.
int exit_status_of(status outcome, const reason *why);
