#include "os/build.h"

#include <string.h>
#include <unistd.h>

#include "os/binary.h"
#include "os/text.h"
#include "stamp/build.h"

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

const build_record this_build = {BUILD_COMMIT, BUILD_DIRTY, COMPILER, BUILD_FLAGS};

status build_check_fresh(reason *why) {
    static const struct { const char *sha256, *path; } sources[] = {BUILD_SOURCES};
    if (access(beside_executable("../build.ninja"), F_OK) != 0 ||
        access(beside_executable("stamp/build.h"), F_OK) != 0)
        return STATUS_OK;
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        const binary *now;
        char *path = beside_executable(text_format("../%s", sources[i].path));
        if (binary_open(&now, path, why) != STATUS_OK ||
            strcmp(now->sha256, sources[i].sha256) != 0)
            return FAIL(why, STATUS_BAD_INPUT,
                        "this binary is stale: %s has changed since it was built; run `ninja`, or "
                        "pass --allow-stale",
                        sources[i].path);
    }
    return STATUS_OK;
}
