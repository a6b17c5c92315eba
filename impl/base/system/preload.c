#include "base/system/preload.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define RESTARTED "ASSAY_PRELOADED"

static const char *file_at(const void *address) {
    Dl_info found;
    return dladdr(address, &found) ? found.dli_fname : "";
}

const char *preload_provider(const char *symbol) {
    return file_at(dlsym(RTLD_DEFAULT, symbol));
}

bool preload_contains(const char *library, const void *address) {
    struct stat wanted, found;
    return stat(library, &wanted) == 0 && stat(file_at(address), &found) == 0 &&
           wanted.st_dev == found.st_dev && wanted.st_ino == found.st_ino;
}

bool preload_provides(const char *library, const char *symbol) {
    return preload_contains(library, dlsym(RTLD_DEFAULT, symbol));
}

status preload_verify(const char *library, reason *why) {
    static const char *const required[] = {"malloc", "free"};
    for (size_t i = 0; i < COUNT_OF(required); i++) {
        if (preload_provides(library, required[i]))
            continue;
        if (!dlopen(library, RTLD_LAZY))
            return FAIL(why, STATUS_FAULT, "it cannot be preloaded: %s", dlerror());
        return FAIL(why, STATUS_FAULT, "it does not replace %s, which still comes from %s",
                    required[i], preload_provider(required[i]));
    }
    return STATUS_OK;
}

void preload_by_restart(const char *library, char **arguments) {
    char self[PATH_MAX] = "", by_descriptor[32];
    if (getenv(RESTARTED) || readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return;
    // The loader splits its list at spaces and colons.
    if (strpbrk(library, " :$")) {
        snprintf(by_descriptor, sizeof by_descriptor, "/proc/self/fd/%d", open(library, O_RDONLY));
        library = by_descriptor;
    }
    setenv(RESTARTED, "1", 1);
    setenv("LD_PRELOAD", library, 1);
    execv(self, arguments);
}
