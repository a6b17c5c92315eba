#include "cli/command.h"

#include <string.h>

// In the order of the help.
#define FOR_EACH_COMMAND(ROW)                                                                      \
    ROW(list)                                                                                      \
    ROW(check)                                                                                     \
    ROW(run)                                                                                       \
    ROW(cachegrind)                                                                                \
    ROW(ablate)                                                                                    \
    ROW(triage)                                                                                    \
    ROW(cmd)                                                                                       \
    ROW(bisect)                                                                                    \
    ROW(collect)                                                                                   \
    ROW(compare)                                                                                   \
    ROW(report)                                                                                    \
    ROW(calibrate)                                                                                 \
    ROW(doctor)                                                                                    \
    ROW(fuzz)                                                                                      \
    ROW(record)                                                                                    \
    ROW(prove)                                                                                     \
    ROW(verify)                                                                                    \
    ROW(unsafe_setup)                                                                              \
    ROW(filecoin)                                                                                  \
    ROW(serve)                                                                                     \
    ROW(client)                                                                                    \
    ROW(scoreboard)

#define DECLARE(name) extern const command name##_command;
#define ADDRESS(name) &name##_command,

FOR_EACH_COMMAND(DECLARE)
const command *const commands[] = {FOR_EACH_COMMAND(ADDRESS) NULL};

const command *command_named(const char *name) {
    const command *const *found = commands;
    while (*found && strcmp((*found)->name, name) != 0)
        found++;
    return *found;
}

text_list subcommand_words(const command *own) {
    text_list words = {0};
    for (const command *const *row = own->subcommands; row && *row; row++)
        text_list_add(&words, strchr((*row)->name, ' ') + 1);
    return words;
}

const command *subcommand_named(const command *own, const char *word) {
    text_list words = own ? subcommand_words(own) : (text_list){0};
    for (size_t i = 0; i < words.count; i++)
        if (strcmp(words.items[i], word) == 0)
            return own->subcommands[i];
    return NULL;
}
