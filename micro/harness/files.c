#include "harness/files.h"

#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/kernel_file.h"

status make_folders(const char *path, reason *why) {
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        if (mkdir(text_format("%.*s", (int)(end - path), path), 0777) != 0 && errno != EEXIST)
            break;
    }
    if (access(text_format("%s/.", path), W_OK) != 0)
        return FAIL(why, STATUS_BAD_INPUT, "cannot write in %s: %s; --out chooses another folder",
                    path, strerror(errno));
    return STATUS_OK;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *place) {
    (void)about, (void)kind, (void)place;
    remove(path);
    return 0;
}

void remove_folder(const char *path) {
    enum { DESCRIPTORS = 16 };
    nftw(path, remove_entry, DESCRIPTORS, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}

text_list matching_paths(const char *folder, const char *pattern) {
    char *literal = keep(2 * strlen(folder) + 1, 1);
    for (char *end = literal; *folder; folder++) {
        if (strchr("*?[\\", *folder))
            *end++ = '\\';
        *end++ = *folder;
    }
    text_list paths = {0};
    glob_t found;
    if (glob(text_format("%s/%s", literal, pattern), 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            text_list_add(&paths, found.gl_pathv[i]);
    globfree(&found);
    return paths;
}

text_list read_lines(const char *path) {
    text_list lines = {0};
    FILE *file = fopen(path, "re");
    char *line = NULL;
    for (size_t size = 0; file && getline(&line, &size, file) > 0;)
        text_list_add(&lines, text_split(line, '\n').items[0]);
    free(line);
    if (file)
        fclose(file);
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
