#include "os/files.h"

#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/system/kernel_file.h"

status make_folders(const char *path, reason *why) {
    g_mkdir_with_parents(path, 0777);
    if (access(text_format("%s/.", path), W_OK) != 0)
        return FAIL(why, STATUS_BAD_INPUT, "cannot write in %s: %s; --out chooses another folder",
                    path, strerror(errno));
    return STATUS_OK;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind;
    // Some builds leave folders that cannot be written.
    if (remove(path) != 0 && errno == EACCES && place->level > 0 &&
        chmod(text_format("%.*s", place->base, path), S_IRWXU) == 0)
        remove(path);
    return 0;
}

void remove_folder(const char *path) {
    enum { DESCRIPTORS = 16 };
    nftw(path, remove_entry, DESCRIPTORS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

text_list matching_paths(const char *folder, const char *pattern) {
    for (const char *special = "\\*?["; *special; special++)
        folder = text_replace(folder, *special, text_format("\\%c", *special));
    text_list paths = {0};
    glob_t found;
    if (glob(text_format("%s/%s", folder, pattern), 0, NULL, &found) == 0)
        text_list_extend(&paths, &(text_list){found.gl_pathv, found.gl_pathc});
    globfree(&found);
    return paths;
}

text_list read_lines(const char *path) {
    return read_pieces(path, '\n');
}

text_list read_pieces(const char *path, char separator) {
    g_autofree char *bytes = NULL;
    size_t size;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
        return (text_list){0};
    text_list lines = {0};
    for (const char *at = bytes, *end; at < bytes + size; at = end + 1) {
        end = memchr(at, separator, (size_t)(bytes + size - at));
        end = end ? end : bytes + size;
        text_list_add(&lines, text_format("%.*s", (int)(end - at), at));
    }
    return lines;
}

const char *read_first_line(const char *path) {
    return read_field(path, "");
}

const char *read_field(const char *path, const char *name) {
    char value[KERNEL_LINE_SIZE];
    kernel_file_field(value, path, name);
    return text_format("%s", value);
}

bool same_file(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

const char *file_stamp(const char *path) {
    struct stat facts;
    return stat(path, &facts) == 0
               ? text_format("%lld bytes at %lld.%09ld", (long long)facts.st_size,
                             (long long)facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec)
               : "";
}
