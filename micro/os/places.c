#include "os/places.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "os/binary.h"
#include "os/files.h"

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

static const char *held_folder;

status scratch_folder(const char **path, reason *why) {
    const char *parent = held_folder ? held_folder : g_get_tmp_dir();
    char *made = text_format("%s/assay.XXXXXX", parent);
    if (!g_mkdtemp(made))
        return FAIL(why, STATUS_BAD_INPUT,
                    "cannot make a folder in %s: %s; TMPDIR chooses another place", parent,
                    strerror(errno));
    *path = arena_own(g_canonicalize_filename(made, NULL), g_free);
    return STATUS_OK;
}

// Gives a descriptor that holds the lock, or -1 if the folder is in use or another user's.
static int lock_folder(const char *path) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    struct stat facts;
    if (folder < 0 || (fstat(folder, &facts) == 0 && facts.st_uid == geteuid() &&
                       flock(folder, LOCK_EX | LOCK_NB) == 0))
        return folder;
    close(folder);
    return -1;
}

status scratch_hold(const char **path, reason *why) {
    // It names the host, since a lock on a shared disk may not be seen from another.
    const char *mark = text_format("held-on-%s", g_get_host_name());
    text_list others = matching_paths(g_get_tmp_dir(), "assay.??????");
    for (size_t i = 0; i < others.count; i++) {
        const char *other = others.items[i];
        int lock = *file_stamp(text_format("%s/%s", other, mark)) ? lock_folder(other) : -1;
        if (lock >= 0) {
            remove_folder(other);
            close(lock);
        }
    }
    if (scratch_folder(path, why) != STATUS_OK)
        return STATUS_BAD_INPUT;
    held_folder = *path;
    if (lock_folder(held_folder) >= 0)
        mkdir(text_format("%s/%s", held_folder, mark), S_IRWXU);
    return STATUS_OK;
}
