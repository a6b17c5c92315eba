// The environment variables that bear on a variant: switches that nothing read, and what it took
// from the environment around assay.
#pragma once

#include "run/case_run.h"

// Both are for when the variant's gate has filled its `variables_read`.
void variables_warn_of_unread(variant_run *one);
// NAME=VALUE for each that it took from around assay.
text_list variables_inherited(const variant_run *one);

// A whole program may read its environment in any way, so only the name can be looked for: in its
// command, and in the files that the command names.
bool command_mentions(const char *command, const char *name);

// Whether the loader or the C library reads it, which no call of getenv shows.
bool is_read_by_libc(const char *name);
