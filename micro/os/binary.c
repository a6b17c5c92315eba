#include "os/binary.h"

#include <errno.h>
#include <fcntl.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/check.h"
#include "base/numbers.h"
#include "os/text.h"

static bool hash_file(char *hex, int descriptor) {
    unsigned char buffer[1 << 16];
    SHA256_CTX hash;
    SHA256_Init(&hash);
    ssize_t length;
    while ((length = TEMP_FAILURE_RETRY(read(descriptor, buffer, sizeof buffer))) > 0)
        SHA256_Update(&hash, buffer, (size_t)length);
    SHA256_Final(buffer, &hash);
    for (size_t i = 0; i < SHA256_HEX_SIZE / 2; i++)
        snprintf(hex + 2 * i, 3, "%02x", buffer[i]);
    return length == 0;
}

static text_list given_paths, copies;

void path_substitute(const char *given, const char *copy) {
    text_list_add(&given_paths, given);
    text_list_add(&copies, copy);
}

static const char *translate(const char *path, const text_list *from, const text_list *to) {
    for (size_t i = 0; i < from->count; i++)
        if (strcmp(from->items[i], path) == 0)
            return to->items[i];
    return path;
}

const char *path_in_use(const char *given) {
    return translate(given, &given_paths, &copies);
}

const char *path_as_given(const char *copy) {
    return translate(copy, &copies, &given_paths);
}

static const binary *latest;

status binary_open(const binary **file, const char *path, reason *why) {
    path = path_in_use(path);
    for (*file = latest; *file; *file = (*file)->earlier)
        if (strcmp((*file)->path, path) == 0)
            return STATUS_OK;
    return binary_open_anew(file, path, why);
}

status binary_open_anew(const binary **file, const char *path, reason *why) {
    binary found = {0};
    const char *trouble = NULL;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    if (fstat(descriptor, &found.when_hashed) != 0 || !S_ISREG(found.when_hashed.st_mode))
        trouble = "it is not a regular file";
    else if (!hash_file(found.sha256, descriptor))
        trouble = strerror(errno);
    close(descriptor);
    if (trouble)
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", path, trouble);
    // Not in the arena, part of which may be released while this list still leads there.
    found.path = g_strdup(path);
    found.earlier = latest;
    *file = latest = g_memdup2(&found, sizeof found);
    return STATUS_OK;
}

bool binary_changed(const binary *file) {
    const struct stat *then = &file->when_hashed;
    struct stat now;
    return stat(file->path, &now) != 0 || now.st_dev != then->st_dev ||
           now.st_ino != then->st_ino || now.st_size != then->st_size ||
           now.st_mtim.tv_sec != then->st_mtim.tv_sec ||
           now.st_mtim.tv_nsec != then->st_mtim.tv_nsec;
}

static bool search_file(const char *path, bool holds(const char *, size_t, const char *),
                        const char *text) {
    enum { SEARCHED_BYTES_MAX = 1 << 28 };
    struct stat facts;
    path = path_in_use(path);
    if (stat(path, &facts) != 0 || !S_ISREG(facts.st_mode))
        return false;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    size_t size = min_size((size_t)facts.st_size, SEARCHED_BYTES_MAX);
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (bytes == MAP_FAILED)
        return false;
    bool found = holds(bytes, size, text);
    munmap(bytes, size);
    return found;
}

static bool has_terminated(const char *bytes, size_t size, const char *text) {
    return memmem(bytes, size, text, strlen(text) + 1) != NULL;
}

bool binary_mentions(const char *path, const char *text) {
    return search_file(path, has_terminated, text);
}

bool binary_has_word(const char *path, const char *word) {
    return search_file(path, text_has_word, word);
}

bool binary_needs_sanitizer(const char *path) {
    return !HAVE_ASAN && binary_mentions(path, "__asan_init");
}

bool binary_has_thread_hooks(const char *path) {
    return binary_mentions(path, "__tsan_init");
}

bool binary_equal(const binary *a, const binary *b) {
    return a && b ? strcmp(a->sha256, b->sha256) == 0 : a == b;
}

const char *executable_path(void) {
    static const char *path;
    if (!path)
        path = g_file_read_link("/proc/self/exe", NULL);
    CHECK(path);
    return path;
}

char *beside_executable(const char *name) {
    const char *path = executable_path();
    int folder = name[0] == '/' ? 0 : (int)(strrchr(path, '/') - path) + 1;
    return text_format("%.*s%s", folder, path, name);
}

static char *find_in(const char *search, const char *name) {
    text_list folders = text_split(search, ':');
    for (size_t i = 0; i < folders.count; i++) {
        char *path = text_format("%s/%s", folders.items[i][0] ? folders.items[i] : ".", name);
        if (access(path, R_OK) == 0)
            return path;
    }
    return NULL;
}

// By path and not by dlopen, which would run a second malloc's constructors in this process.
static char *find_one_library(const char *name) {
    char *ours = beside_executable(name);
    struct utsname system;
    if (access(ours, R_OK) == 0 || uname(&system) != 0)
        return ours;
    const char *chosen = getenv("LD_LIBRARY_PATH");
    char *found = chosen && *chosen ? find_in(chosen, name) : NULL;
    return found ? found
                 : find_in(text_format("/usr/local/lib:/usr/lib/%s-linux-gnu:/usr/lib64:/usr/lib",
                                       system.machine),
                           name);
}

char *find_library(const char *names) {
    text_list choices = text_split(names, '|');
    char *path = NULL;
    for (size_t i = 0; i < choices.count && !path; i++)
        path = find_one_library(choices.items[i]);
    return path;
}

char *find_program(const char *name) {
    return arena_own(g_find_program_in_path(name), g_free);
}
