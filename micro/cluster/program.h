// Runs the site's own programs, such as sbatch and ldd, without a shell.
#pragma once

#include "base/status.h"
#include "os/text.h"

// Gives the lines of its stdout. If it fails, the reason quotes its stderr. Variables that would
// change what Slurm's programs list, or make them wait, are kept from it.
status program_ask(text_list *lines, const text_list *words, reason *why);

// The words, which end with NULL.
text_list words_of(const char *const *words);
#define WORDS(...) words_of((const char *const[]){__VA_ARGS__, NULL})
