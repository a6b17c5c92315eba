// Steps between a binary allocator and the C library.
#pragma once

#include <stddef.h>

typedef struct {
    const char *symbol;
    void *replacement;
} redirection;

// From here on, every loaded library's calls to those symbols go to their replacements. This
// program's own calls do not, so a replacement can call the real function.
void imports_redirect(const redirection *list, size_t count);
