#include "report/save.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/check.h"
#include "harness/text.h"

bool results_path_is_stdout(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool results_path_is_stream(const char *path) {
    struct stat file;
    return results_path_is_stdout(path) ||
           (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode));
}

static bool write_to(FILE *file, const char *text) {
    return fputs(text, file) != EOF && fflush(file) == 0;
}

// Gives an errno, or 0.
static int write_file(const char *path, const char *text, bool durably) {
    FILE *file = fopen(path, "we");
    if (!file)
        return errno;
    int error = write_to(file, text) && (!durably || fsync(fileno(file)) == 0) ? 0 : errno;
    return fclose(file) != 0 && !error ? errno : error;
}

// A symbolic link stays one, and the file keeps its permissions.
static int replace_file(const char *path, const char *text) {
    char resolved[PATH_MAX];
    struct stat old;
    bool exists = realpath(path, resolved) && stat(resolved, &old) == 0;
    const char *target = exists ? resolved : path;
    if (exists && (S_ISDIR(old.st_mode) || access(target, W_OK) != 0))
        return S_ISDIR(old.st_mode) ? EISDIR : errno;
    char *draft = text_format("%s.%d.tmp", target, getpid());
    int error = write_file(draft, text, true);
    if (!error && ((exists && chmod(draft, old.st_mode & 0777) != 0) || rename(draft, target) != 0))
        error = errno;
    if (error)
        unlink(draft);
    return error;
}

status text_save(const char *text, const char *path, reason *why) {
    int error;
    if (results_path_is_stdout(path))
        error = write_to(stdout, text) ? 0 : errno;
    else if (results_path_is_stream(path))
        error = write_file(path, text, false);
    else
        error = replace_file(path, text);
    return error ? FAIL(why, STATUS_BAD_INPUT, "cannot write %s: %s", path, strerror(error))
                 : STATUS_OK;
}

status written_save(result_writer *write, const json_t *results, const char *path, reason *why) {
    char *text = NULL;
    size_t size;
    FILE *memory = open_memstream(&text, &size);
    CHECK(memory);
    write(memory, results);
    CHECK(fclose(memory) == 0);
    status outcome = text_save(text, path, why);
    free(text);
    return outcome;
}

void write_json(FILE *out, const json_t *value) {
    CHECK(json_dumpf(value, out, JSON_INDENT(1) | JSON_REAL_PRECISION(9)) == 0);
    fputc('\n', out);
}

status results_save(const json_t *results, const char *path, reason *why) {
    return written_save(write_json, results, path, why);
}
