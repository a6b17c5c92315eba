#include "cli/commands.h"
int command_scoreboard(const arguments *given) {
    return complain(given->line);
}
