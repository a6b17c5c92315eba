#include "process/obstacle.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

#include "base/memory.h"
#include "base/system/kernel_file.h"
#include "os/text.h"

enum { SHELL_SIGNAL_BASE = 128 };

#define NO_ROOM "ran out of room on the disk; TMPDIR chooses another place for temporary files"

static size_t known_kills, free_at_start;

static size_t kills_for_memory(void) {
    return kernel_file_number("/proc/vmstat", "oom_kill", 0);
}

void obstacle_watch(void) {
    known_kills = kills_for_memory();
    free_at_start = memory_free_bytes();
}

static bool is_limited(unsigned resource) {
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

// Not every kernel counts its kills, so having held most of the memory is evidence too.
static const char *behind_a_kill(const struct rusage *used) {
    size_t before = known_kills, held = used ? (size_t)used->ru_maxrss << 10 : 0;
    known_kills = kills_for_memory();
    if (known_kills == before && held < free_at_start / 2)
        return NULL;
    return text_format("was killed for lack of memory, of which %zu MiB were free at the start",
                       free_at_start >> 20);
}

static bool says_any(const char *text, const char *phrases) {
    text_list list = text_split(phrases, '|');
    for (size_t i = 0; text && i < list.count; i++)
        if (strcasestr(text, list.items[i]))
            return true;
    return false;
}

const char *obstacle_of_memory(void) {
    const char *limit = memory_refusing_limit();
    return limit ? text_format("ran out of memory under %s", limit) : NULL;
}

static const char *behind_words(const char *words) {
    if (says_any(words, "ReserveShadowMemoryRange failed|can not mmap the shadow memory|"
                        "Shadow memory range interleaves|unexpected memory mapping|"
                        "AddressSanitizer:DEADLYSIGNAL\nAddressSanitizer:DEADLYSIGNAL"))
        return text_format(
            "could not start its sanitizer, which needs %s",
            memory_refusing_limit()
                ? text_format("more address space than %s allows", memory_refusing_limit())
                : "a less random address space: try `sysctl vm.mmap_rnd_bits=28`");
    if (says_any(words, "No space left on device|Disk quota exceeded"))
        return NO_ROOM;
    // As libc, its loader, GNU's tools, C++, Rust and Python put it.
    if (says_any(words, "cannot allocate memory|failed to map segment|memory exhausted|bad_alloc|"
                        "memory allocation of|MemoryError|out of memory"))
        return obstacle_of_memory();
    return NULL;
}

const char *obstacle_behind(int wait_status, const struct rusage *used, const char *last_words) {
    int number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status)
                                          : WEXITSTATUS(wait_status) - SHELL_SIGNAL_BASE;
    const char *killed = number == SIGKILL ? behind_a_kill(used) : NULL;
    if (killed)
        return killed;
    if ((number == SIGXCPU || number == SIGKILL) && is_limited(RLIMIT_CPU))
        return "met the limit on CPU time (`ulimit -t`)";
    if (number == SIGXFSZ && is_limited(RLIMIT_FSIZE))
        return "met the limit on a file's size (`ulimit -f`)";
    return behind_words(last_words);
}

// Some room must be left, in proportion to the file, so that others' writes do not fail for ours.
const char *obstacle_of_disk(int descriptor) {
    struct statvfs disk;
    struct stat file;
    if (fstatvfs(descriptor, &disk) != 0 || disk.f_blocks == 0 || fstat(descriptor, &file) != 0)
        return NULL;
    return disk.f_bavail * disk.f_frsize <= (size_t)file.st_size / 4 ? NO_ROOM : NULL;
}
