#include "cli/commands.h"
int command_compare(const arguments *given) {
    return !given;
}
int command_report(const arguments *given) {
    return !given;
}
int command_doctor(void) {
    return 0;
}
