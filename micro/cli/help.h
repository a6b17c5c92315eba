// What syntax.h holds, for people to read.
#pragma once

#include <stdio.h>

#include "cli/arguments.h"

// For COMMAND_NONE, the overview.
void help_print(FILE *out, command which);
// In troff. Gives the exit status.
int help_print_manual(FILE *out);
