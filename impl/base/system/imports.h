// Changes what the symbols of objects that are already loaded are bound to.
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

// The symbol's new address, or NULL to leave it. `is_own` if the object defines it too.
typedef void *import_binder(const void *context, const char *symbol, bool is_own);

// Gives false, with errno, if a binding cannot be changed.
bool imports_rebind(const struct link_map *object, import_binder *bind, const void *context);

typedef struct {
    const char *symbol;
    void *replacement;
} redirection;

// From here on, every loaded library's calls to those symbols go to their replacements. This
// program's own calls do not, so a replacement can call the real function.
void imports_redirect(const redirection *list, size_t count);
