// The names that a worker's code asks the environment for. The program's getenv and secure_getenv
// stand in for the C library's, in every library that it loads or preloads.
#pragma once

#include "worker/option.h"

enum { VARIABLES_MAX = 256 };

typedef struct {
    size_t count; // above VARIABLES_MAX if some did not fit
    char names[VARIABLES_MAX][NAME_SIZE];
} variable_names;

// Those since the process began.
void getenv_report(variable_names *asked);
// So that a timed loop pays nothing for it.
void getenv_stop_watching(void);
