// What a mutated source includes. ASSAY_MUTANT is the number of the one mutant that is switched on.
// With ASSAY_MUTANTS_REACHED, each that the program comes to adds its number to that file.
//
// Everything is weak, so that no program or library has more to link, and nothing calls malloc.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/compiler.h"

BEGIN_C

enum { MUTANTS_MAX = 4096, MUTANT_UNSEEN = 0, MUTANT_OFF, MUTANT_ON };

// NOLINTBEGIN(misc-definitions-in-headers)
__attribute__((weak)) char mutant_states[MUTANTS_MAX];

__attribute__((weak, cold, no_sanitize("thread"))) int mutant_is_on(int number) {
    const int saved = errno;
    const char *chosen = getenv("ASSAY_MUTANT"), *log = getenv("ASSAY_MUTANTS_REACHED");
    if (mutant_states[number] == MUTANT_UNSEEN && log) {
        char line[16];
        // Not by `open`, which a target may make fail.
        const int file = (int)syscall(SYS_openat, AT_FDCWD, log, O_WRONLY | O_APPEND | O_CLOEXEC);
        (void)!write(file, line, (size_t)snprintf(line, sizeof line, "%d\n", number));
        close(file);
    }
    mutant_states[number] = chosen && strtol(chosen, NULL, 10) == number ? MUTANT_ON : MUTANT_OFF;
    errno = saved;
    return mutant_states[number] == MUTANT_ON;
}
// NOLINTEND(misc-definitions-in-headers)

END_C

#define MUTANT(number)                                                                             \
    UNLIKELY(mutant_states[number] != MUTANT_OFF &&                                                \
             (mutant_states[number] == MUTANT_ON || mutant_is_on(number)))
