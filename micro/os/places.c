#include "os/places.h"

#include <stdlib.h>
#include <unistd.h>

#include "os/binary.h"

static bool is_there(const char *beside) {
    return access(beside_executable(beside), F_OK) == 0;
}

const char *work_folder(const char *name) {
    const char *cache = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!is_there("../pkgconfig/assay.pc"))
        return beside_executable(name);
    if (cache && cache[0] == '/')
        return text_format("%s/assay/%s", cache, name);
    if (home && access(home, W_OK) == 0)
        return text_format("%s/.cache/assay/%s", home, name);
    return text_format("assay-work/%s", name);
}

const char *corpus_folder(const char *target) {
    return beside_executable(text_format("%scorpus/%s", is_there("corpus") ? "" : "../", target));
}

const char *install_advice(const char *package, const char *target) {
    return is_there("../scripts/setup") ? text_format("`scripts/setup %s` installs it", target)
                                        : text_format("install the package %s", package);
}

bool has_gpu_driver(void) {
    return access("/dev/nvidiactl", F_OK) == 0 || access("/dev/dxg", F_OK) == 0;
}

status scratch_folder(const char **path, reason *why) {
    g_autoptr(GError) error = NULL;
    g_autofree char *made = g_dir_make_tmp("assay.XXXXXX", &error);
    if (!made)
        return FAIL(why, STATUS_BAD_INPUT, "%s; TMPDIR chooses another place", error->message);
    *path = arena_own(g_canonicalize_filename(made, NULL), g_free);
    return STATUS_OK;
}
