// late_program COUNT SIZE: crashes in its 9,000th step if SIZE is 100 or more. FAULT changes that.
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is(const char *name, const char *value) {
    const char *given = getenv(name);
    return given && strcmp(given, value) == 0;
}

static __attribute__((noinline)) void take_a_bad_step(void) {
    static int *volatile nowhere;
    while (is("FAULT", "hang"))
        pause();
    *nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference)
}

// Fails on every third run, counting them in a file.
static bool has_its_turn(void) {
    FILE *runs = fopen("runs", "ae");
    bool now = runs && fputc('.', runs) != EOF && ftell(runs) % 3 == 1;
    if (runs)
        fclose(runs);
    return now;
}

int main(int count, char **words) {
    long steps = count == 3 ? strtol(words[1], NULL, 10) : 0;
    if (steps < 10) {
        fputs("too few steps\n", stderr);
        return 2;
    }
    bool fast = is("FAST", "1"), safe = strtol(words[2], NULL, 10) < 100 ||
                                        (is("FAULT", "fast") && !fast) ||
                                        (is("FAULT", "either") && !fast && !is("POOL", "1")) ||
                                        (is("FAULT", "flaky") && !has_its_turn());
    // Without FAST the crash only comes later.
    if (!safe && steps >= (is("FAULT", "delayed") && !fast ? 12000 : 9000)) {
        fputs("about to fail\n", stderr);
        take_a_bad_step();
    }
    return 0;
}
