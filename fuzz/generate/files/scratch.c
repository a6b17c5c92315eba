#include "generate/files/scratch.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/check.h"

#define PATTERN P_tmpdir "/assay-fuzz-XXXXXX"

static char folder[sizeof PATTERN];

const char *scratch_open(void) {
    CHECK(mkdtemp(memcpy(folder, PATTERN, sizeof folder)));
    return folder;
}

static int remove_one(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

void scratch_close(void) {
    CHECK(nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

scratch_name scratch_path(const char *name) {
    scratch_name path;
    snprintf(path.text, sizeof path.text, "%s/%s", folder, name);
    return path;
}

scratch_name scratch_put(const char *name, const void *bytes, size_t size) {
    scratch_name path = scratch_path(name);
    for (char *slash = path.text + sizeof folder; (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path.text, 0700);
    }
    unlink(path.text);
    const int file = creat(path.text, 0600);
    CHECK(file >= 0 && write(file, bytes, size) == (ssize_t)size && close(file) == 0);
    return path;
}

scratch_name scratch_print(const char *name, const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return scratch_put(name, text, strlen(text));
}
