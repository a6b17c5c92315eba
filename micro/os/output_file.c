#include "os/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/check.h"
#include "os/files.h"

bool file_starts_with(const char *path, const char *start) {
    size_t length = strlen(start);
    char *head = arena_alloc(length + 1, 1);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool starts = read(file, head, length) == (ssize_t)length && strcmp(head, start) == 0;
    close(file);
    return starts;
}

bool output_is_stdout(const char *path) {
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

// A descriptor's name may lead to a regular file, such as a log, which is then only added to.
bool output_is_stream(const char *path) {
    struct stat file;
    return output_is_stdout(path) || strcmp(path, "/dev/stderr") == 0 ||
           g_str_has_prefix(path, "/dev/fd/") ||
           (stat(path, &file) == 0 && (S_ISFIFO(file.st_mode) || S_ISCHR(file.st_mode)));
}

bool output_has_content(const char *path) {
    struct stat file;
    return !output_is_stream(path) && stat(path, &file) == 0 && file.st_size > 0;
}

static status refuse(const char *path, int error, reason *why) {
    return FAIL(why, STATUS_BAD_INPUT, "cannot write %s: %s", path, strerror(error));
}

// Where the file is or will be, with links followed. NULL if its folder is not there.
static char *target_of(const char *path) {
    char resolved[PATH_MAX];
    if (realpath(path, resolved))
        return text_format("%s", resolved);
    // A link whose target is not there yet.
    g_autofree char *link = errno == ENOENT ? g_file_read_link(path, NULL) : NULL;
    if (link)
        return target_of(
            *link == '/' ? link : text_format("%s/%s", dirname(text_format("%s", path)), link));
    if (!realpath(dirname(text_format("%s", path)), resolved))
        return NULL;
    return text_format("%s/%s", resolved, basename(text_format("%s", path)));
}

static status check_replaceable(const output_file *file, reason *why) {
    const char *target = target_of(file->path);
    struct stat old;
    if (!target || access(dirname(text_format("%s", target)), W_OK) != 0)
        return refuse(file->path, errno, why);
    if (stat(target, &old) != 0)
        return errno == ENOENT ? STATUS_OK : refuse(file->path, errno, why);
    if (S_ISDIR(old.st_mode) || access(target, W_OK) != 0)
        return refuse(file->path, S_ISDIR(old.st_mode) ? EISDIR : errno, why);
    if (S_ISREG(old.st_mode) && (old.st_size == 0 || file->kind->holds(target)))
        return STATUS_OK;
    return FAIL(why, STATUS_BAD_INPUT,
                "%s holds something other than %s, so it is not overwritten; choose another name, "
                "or remove it first",
                file->path, file->kind->noun);
}

static bool same_place(const char *a, const char *b) {
    const char *first = target_of(a), *second = target_of(b);
    return same_file(a, b) || (first && second && strcmp(first, second) == 0);
}

status outputs_check(const output_file *files, size_t count, const text_list *inputs, reason *why) {
    for (const output_file *file = files; file < files + count; file++) {
        if (output_is_stream(file->path))
            continue;
        for (size_t i = 0; i < inputs->count; i++)
            if (same_file(file->path, inputs->items[i]))
                return FAIL(why, STATUS_BAD_INPUT, "%s would overwrite the input %s", file->path,
                            inputs->items[i]);
        for (const output_file *other = files; other < file; other++)
            if (same_place(file->path, other->path))
                return FAIL(why, STATUS_BAD_INPUT, "%s would overwrite the other output %s",
                            file->path, other->path);
        if (check_replaceable(file, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    return STATUS_OK;
}

static struct {
    const char *path;
    int events;
} watched;

void output_watch(const char *path) {
    if (!output_has_content(path))
        return;
    watched.path = path;
    watched.events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    inotify_add_watch(watched.events, path, IN_OPEN);
}

const char *output_opened_meanwhile(void) {
    char events[4096];
    bool opened = false;
    while (watched.path && read(watched.events, events, sizeof events) > 0)
        opened = true;
    return opened ? watched.path : NULL;
}

output_file output_text(const char *path, const output_kind *kind, const char *text) {
    return (output_file){path, kind, text, text ? strlen(text) : 0};
}

// A draft is a new file, so that nothing else by its name is lost.
static status write_bytes(const output_file *file, char *draft, reason *why) {
    FILE *out = draft                          ? fopen(draft, "wxe")
                : output_is_stdout(file->path) ? stdout
                                               : fopen(file->path, "ae");
    if (!out) {
        if (draft)
            draft[0] = '\0';
        return refuse(file->path, errno, why);
    }
    bool written = fwrite(file->bytes, 1, file->size, out) == file->size && fflush(out) == 0 &&
                   (!draft || fsync(fileno(out)) == 0);
    int error = written ? 0 : errno;
    if (out != stdout && fclose(out) != 0 && !error)
        error = errno;
    return error ? refuse(file->path, error, why) : STATUS_OK;
}

// A symbolic link stays one, and the file keeps its permissions.
static status put_in_place(const char *path, const char *draft, reason *why) {
    const char *target = target_of(path);
    struct stat old;
    if (!target || (stat(target, &old) == 0 && chmod(draft, old.st_mode & 0777) != 0) ||
        rename(draft, target) != 0)
        return refuse(path, errno, why);
    return STATUS_OK;
}

// Signals wait meanwhile, so that no draft is left behind. The files are checked again, since a
// long run leaves time for something else to take their place.
static status replace_files(const output_file *files, size_t count, reason *why) {
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    char *drafts[OUTPUTS_MAX] = {0};
    status outcome = outputs_check(files, count, &(text_list){0}, why);
    for (size_t i = 0; i < count && outcome == STATUS_OK; i++) {
        if (output_is_stream(files[i].path))
            continue;
        drafts[i] = text_format("%s.%d.tmp", target_of(files[i].path), getpid());
        outcome = write_bytes(&files[i], drafts[i], why);
    }
    for (size_t i = 0; i < count && outcome == STATUS_OK; i++)
        if (drafts[i])
            outcome = put_in_place(files[i].path, drafts[i], why);
    for (size_t i = 0; i < count && outcome != STATUS_OK; i++)
        if (drafts[i])
            unlink(drafts[i]);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return outcome;
}

status outputs_write(const output_file *files, size_t count, reason *why) {
    CHECK(count <= OUTPUTS_MAX);
    for (const output_file *file = files; file < files + count; file++) {
        if (!file->bytes)
            return refuse(file->path, ENOMEM, why);
        if (output_is_stream(file->path) && write_bytes(file, NULL, why) != STATUS_OK)
            return STATUS_BAD_INPUT;
    }
    return replace_files(files, count, why);
}

status output_draft_folder(const char **folder, const char *path, reason *why) {
    if (output_is_stream(path))
        return FAIL(why, STATUS_BAD_INPUT, "cannot write %s: it is not a regular file", path);
    const char *target = target_of(path);
    *folder = target ? mkdtemp(text_format("%s.XXXXXX", target)) : NULL;
    return *folder ? STATUS_OK : refuse(path, errno, why);
}

status output_replace(const output_file *file, const char *draft, reason *why) {
    return check_replaceable(file, why) == STATUS_OK ? put_in_place(file->path, draft, why)
                                                     : STATUS_BAD_INPUT;
}
