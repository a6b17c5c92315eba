#include "report/save.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/check.h"

bool results_path_is_stdout(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool results_path_is_stream(const char *path) {
    struct stat file;
    return results_path_is_stdout(path) ||
           (stat(path, &file) == 0 && !S_ISREG(file.st_mode) && !S_ISDIR(file.st_mode));
}

// Where the file is or will be, with links followed. NULL if its folder is not there.
static char *target_of(const char *path) {
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        return text_format("%s", resolved);
    if (!realpath(dirname(text_format("%s", path)), resolved))
        return NULL;
    return text_format("%s/%s", resolved, basename(text_format("%s", path)));
}

static int obstacle_to(const char *target) {
    struct stat old;
    if (stat(target, &old) == 0 && (S_ISDIR(old.st_mode) || access(target, W_OK) != 0))
        return S_ISDIR(old.st_mode) ? EISDIR : errno;
    return access(dirname(text_format("%s", target)), W_OK) == 0 ? 0 : errno;
}

status outputs_check(const text_list *operands, size_t first_output, reason *why) {
    for (size_t i = first_output; i < operands->count; i++) {
        const char *path = operands->items[i];
        if (results_path_is_stream(path))
            continue;
        const char *target = target_of(path);
        int error = target ? obstacle_to(target) : errno;
        if (!target || error)
            return FAIL(why, STATUS_BAD_INPUT, "cannot write %s: %s", path, strerror(error));
        for (size_t j = 0; j < i; j++) {
            const char *other = target_of(operands->items[j]);
            if (other && strcmp(other, target) == 0)
                return FAIL(why, STATUS_BAD_INPUT, "%s would overwrite the %s %s", path,
                            j < first_output ? "input" : "other output", operands->items[j]);
        }
    }
    return STATUS_OK;
}

output_file output_text(const char *path, const char *text) {
    return (output_file){path, text, text ? strlen(text) : 0};
}

static int write_bytes(const char *path, const output_file *file, bool durably) {
    FILE *out = results_path_is_stdout(path) ? stdout : fopen(path, "we");
    if (!out)
        return errno;
    int error = fwrite(file->bytes, 1, file->size, out) == file->size && fflush(out) == 0 &&
                        (!durably || fsync(fileno(out)) == 0)
                    ? 0
                    : errno;
    return out != stdout && fclose(out) != 0 && !error ? errno : error;
}

// Gives an errno, or 0. A symbolic link stays one, and the file keeps its permissions.
static int write_draft(const output_file *file, char **target, char **draft) {
    *target = target_of(file->path);
    int error = *target ? obstacle_to(*target) : errno;
    if (!*target || error)
        return error;
    *draft = text_format("%s.%d.tmp", *target, getpid());
    error = write_bytes(*draft, file, true);
    struct stat old;
    return !error && stat(*target, &old) == 0 && chmod(*draft, old.st_mode & 0777) != 0 ? errno
                                                                                        : error;
}

// Signals wait meanwhile, so that no draft is left behind.
static int replace_files(const output_file *files, size_t count, size_t *at) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    char *targets[OUTPUTS_MAX] = {0}, *drafts[OUTPUTS_MAX] = {0};
    int error = 0;
    for (size_t i = 0; i < count && !error; *at = i++)
        if (!results_path_is_stream(files[i].path))
            error = write_draft(&files[i], &targets[i], &drafts[i]);
    for (size_t i = 0; i < count && !error; *at = i++)
        if (drafts[i] && rename(drafts[i], targets[i]) != 0)
            error = errno;
    for (size_t i = 0; i < count && error; i++)
        if (drafts[i])
            unlink(drafts[i]);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return error;
}

status outputs_write(const output_file *files, size_t count, reason *why) {
    CHECK(count <= OUTPUTS_MAX);
    size_t at = 0;
    int error = 0;
    for (size_t i = 0; i < count && !error; at = i++) {
        if (!files[i].bytes)
            error = ENOMEM;
        else if (results_path_is_stream(files[i].path))
            error = write_bytes(files[i].path, &files[i], false);
    }
    if (!error)
        error = replace_files(files, count, &at);
    return error
               ? FAIL(why, STATUS_BAD_INPUT, "cannot write %s: %s", files[at].path, strerror(error))
               : STATUS_OK;
}

status text_save(const char *text, const char *path, reason *why) {
    output_file file = output_text(path, text);
    return outputs_write(&file, 1, why);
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
