#include "base/check.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void check_failed(const char *file, const char *function, const char *condition) {
    const char *parts[] = {file, ": ", function, ": broken invariant: ", condition, "\n"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (write(STDERR_FILENO, parts[i], strlen(parts[i])) < 0)
            break;
    abort();
}
