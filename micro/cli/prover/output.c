#include "cli/prover/output.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/save.h"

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

status outputs_write(const output_file *files, size_t count, reason *why) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    char **drafts = keep(count, sizeof *drafts);
    size_t at = 0;
    int error = 0;
    for (; at < count && !error; at++) {
        const char *target = target_of(files[at].path);
        struct stat old;
        if (!files[at].bytes) {
            error = ENOMEM;
        } else if (results_path_is_stream(files[at].path)) {
            error = write_bytes(files[at].path, &files[at], false);
        } else if (!target) {
            error = errno;
        } else {
            drafts[at] = text_format("%s.%d.tmp", target, getpid());
            error = write_bytes(drafts[at], &files[at], true);
            if (!error && stat(target, &old) == 0 && chmod(drafts[at], old.st_mode & 0777) != 0)
                error = errno;
        }
    }
    for (size_t i = 0; i < count; i++) {
        if (drafts[i] && !error && rename(drafts[i], target_of(files[i].path)) != 0) {
            error = errno;
            at = i + 1;
        }
        if (drafts[i] && error)
            unlink(drafts[i]);
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    return error ? FAIL(why, STATUS_BAD_INPUT, "cannot write %s: %s", files[at - 1].path,
                        strerror(error))
                 : STATUS_OK;
}
