#include "worker/getenv.h"

#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/numbers.h"

static variable_names seen;
static bool stopped;

// Sanitizers call getenv while they start, so nothing here may be theirs: no string function, and
// no check of an address.
#define BARE __attribute__((no_sanitize("address", "undefined")))

BARE static size_t common_length(const char *a, const char *b) {
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

// Threads that race may each add a name, which does no harm.
BARE static void note(const char *name) {
    size_t count = __atomic_load_n(&seen.count, __ATOMIC_RELAXED);
    for (size_t i = 0; i < count && i < VARIABLES_MAX; i++) {
        size_t length = common_length(seen.names[i], name);
        if (!seen.names[i][length] && (!name[length] || length == NAME_SIZE - 1))
            return;
    }
    size_t place = __atomic_fetch_add(&seen.count, 1, __ATOMIC_RELAXED);
    for (size_t i = 0; place < VARIABLES_MAX && i < NAME_SIZE - 1 && name[i]; i++)
        ((volatile char *)seen.names[place])[i] = name[i];
}

BARE EXPORTED char *getenv(const char *name) {
    if (!__atomic_load_n(&stopped, __ATOMIC_RELAXED))
        note(name);
    for (char **entry = environ; *name && entry && *entry; entry++) {
        size_t length = common_length(name, *entry);
        if (!name[length] && (*entry)[length] == '=')
            return *entry + length + 1;
    }
    return NULL;
}

BARE EXPORTED char *secure_getenv(const char *name) {
    return getauxval(AT_SECURE) ? NULL : getenv(name);
}

void getenv_report(variable_names *asked) {
    asked->count = seen.count;
    memcpy(asked->names, seen.names, min_size(asked->count, VARIABLES_MAX) * NAME_SIZE);
}

void getenv_stop_watching(void) {
    __atomic_store_n(&stopped, true, __ATOMIC_RELAXED);
}
