// The help and the manual page, from the commands' own descriptions.
#pragma once

#include <stdio.h>

#include "cli/command.h"

// With no command, the overview.
void help_print(FILE *out, const command *own);
// As troff. Gives the exit status.
int help_print_manual(FILE *out);
