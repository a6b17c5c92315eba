#include "cli/commands.h"
int command_prove(const arguments *given) {
    return complain(given->line);
}
int command_verify(const arguments *given) {
    return complain(given->line);
}
int command_unsafe_setup(const arguments *given) {
    return complain(given->line);
}
int command_scoreboard(const arguments *given) {
    return complain(given->line);
}
