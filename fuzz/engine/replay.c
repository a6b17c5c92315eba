// Runs a fuzz target with no fuzzing engine. It names each input of a folder on stdout as it
// starts.
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "engine/abridge.h"
#include "engine/landmarks.h"
#include "engine/minimise.h"
#include "engine/random_inputs.h"

#define USAGE                                                                                      \
    "usage: %1$s FILE-OR-FOLDER...        with at least one input\n"                               \
    "       %1$s --random SECONDS SEED CORPUS FILE    each input is first written to FILE\n"       \
    "       %1$s --minimise SECONDS FROM TO\n"                                                     \
    "       %1$s --abridge FROM TO\n"                                                              \
    "With ASSAY_FUZZ_TIMEOUT=SECONDS, an input that takes longer is a fault.\n"

enum { SOURCES_MAX = 128 };

static uint8_t input[SPELLING_MAX + ABRIDGED_HEADER_BYTES];
static size_t replayed;
static unsigned hang_seconds;

// For a library that was instrumented for AFL++.
// NOLINTBEGIN(*-reserved-*)
static uint8_t unread_coverage[1 << 16];
EXPORTED uint8_t *__afl_area_ptr = unread_coverage;
EXPORTED _Thread_local uint32_t __afl_prev_loc;
EXPORTED void __sanitizer_cov_trace_pc_guard_init(const uint32_t *start, const uint32_t *end) {
    (void)start, (void)end;
}
// NOLINTEND(*-reserved-*)

static void report_hang(int number) {
    static const char text[] = "fault: it does not end\n";
    (void)number, (void)!write(STDERR_FILENO, text, sizeof text - 1);
    abort();
}

// Under ASan the buffer has the input's exact size, so that a read beyond it is seen. Otherwise
// malloc is left alone, since it may be the thing under test.
static void run(size_t size) {
    uint8_t *exact = HAVE_ASAN ? memcpy(malloc(size + !size), input, size) : NULL;
    alarm(hang_seconds);
    LLVMFuzzerTestOneInput(exact ? exact : input, size);
    alarm(0);
    if (HAVE_ASAN)
        free(exact);
}

// Ends this process as the child ended, unless that went well.
static void run_in_child(size_t size) {
    int ending = 0;
    pid_t child = fork();
    if (child == 0) {
        run(size);
        (landmarks_are_searched() ? _exit : exit)(0); // destructors would take a fifth of the time
    }
    if (child > 0 && waitpid(child, &ending, 0) == child && ending == 0)
        return;
    if (WIFSIGNALED(ending))
        raise(WTERMSIG(ending));
    _exit(1);
}

static size_t read_input(const char *path) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? -1 : read(file, input, SPELLING_MAX);
    reason why;
    if (size < 0 || size == SPELLING_MAX)
        require_to_start(FAIL(&why, STATUS_BAD_INPUT, "cannot read %s: %s", path,
                              size < 0 ? strerror(errno) : "an input is below 1 MiB"),
                         &why);
    close(file);
    return (size_t)size;
}

// Not with O_TRUNC, after which ext4 starts writing to the disk when the file is closed.
static void write_input(const char *path, size_t size) {
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    reason why;
    if (file < 0 || write(file, input, size) != (ssize_t)size ||
        ftruncate(file, (off_t)size) != 0 || close(file) != 0)
        require_to_start(FAIL(&why, STATUS_BAD_INPUT, "cannot write %s: %s", path, strerror(errno)),
                         &why);
}

// opendir would call malloc. AFL++ keeps its own notes in hidden folders.
static void visit(const char *path, bool among_others, void take(const char *, bool)) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        take(path, among_others);
        return;
    }
    _Alignas(struct dirent64) char entries[1 << 12] = "";
    for (ssize_t bytes; (bytes = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (const char *at = entries; at < entries + bytes;
             at += ((const struct dirent64 *)at)->d_reclen) {
            const char *name = at + offsetof(struct dirent64, d_name);
            char inner[PATH_MAX];
            snprintf(inner, sizeof inner, "%s/%s", path, name);
            if (name[0] != '.')
                visit(inner, true, take);
        }
    }
    close(folder);
}

static void replay(const char *path, bool among_others) {
    size_t size = read_input(path);
    if (among_others)
        printf("input %s\n", path);
    (needs_fresh_process && among_others ? run_in_child : run)(size);
    replayed++;
}

// The inputs that random ones are made from, and the time that each has had.
static struct {
    char paths[SOURCES_MAX][PATH_MAX];
    uint64_t spent_ns[SOURCES_MAX];
    size_t count;
} sources;

// Only the named seeds: those under a hash are many, and mostly end early in some refusal.
static void add_source(const char *path, bool among_others) {
    const char *name = among_others ? strrchr(path, '/') + 1 : "";
    if (name[strspn(name, "0123456789abcdef")] && sources.count < SOURCES_MAX)
        snprintf(sources.paths[sources.count++], PATH_MAX, "%s", path);
}

static size_t neediest_source(void) {
    size_t neediest = 0;
    for (size_t i = 1; i < sources.count; i++)
        neediest = sources.spent_ns[i] < sources.spent_ns[neediest] ? i : neediest;
    return neediest;
}

static uint64_t run_timed(const char *path, size_t size) {
    uint64_t start = clock_wall_ns();
    write_input(path, size);
    (needs_fresh_process ? run_in_child : run)(size);
    replayed++;
    return clock_wall_ns() - start;
}

// Fresh inputs get half of the time, and the seeds share the rest evenly, however slow they are.
static void run_at_random(double seconds, uint64_t seed, const char *corpus, const char *path) {
    rng drawing = rng_stream(seed, 0), nudging = rng_stream(seed, 1);
    uint64_t drawn_ns = 0, nudged_ns = 0;
    visit(corpus, false, add_source);
    for (uint64_t start = clock_wall_ns(); (double)(clock_wall_ns() - start) < 1e9 * seconds;) {
        if (follows_landmarks) {
            size_t size = landmarks_draw_input(input, &drawing);
            run_timed(path, size);
            landmarks_collect(input, size, &drawing);
            continue;
        }
        if (drawn_ns <= nudged_ns || sources.count == 0) {
            drawn_ns += run_timed(path, draw_input(input, &drawing));
            continue;
        }
        size_t source = neediest_source(), size = read_input(sources.paths[source]);
        nudge_input(input, size, &nudging);
        uint64_t spent_ns = run_timed(path, size);
        sources.spent_ns[source] += spent_ns;
        nudged_ns += spent_ns;
    }
    unlink(path);
}

int main(int count, char **words) {
    const char *limit = getenv("ASSAY_FUZZ_TIMEOUT");
    hang_seconds = limit ? (unsigned)strtoul(limit, NULL, 10) : 0;
    signal(SIGALRM, report_hang);
    setvbuf(stdout, NULL, _IONBF, 0);
    if (count == 5 && strcmp(words[1], "--minimise") == 0) {
        size_t size = read_input(words[3]);
        write_input(words[4], minimise(input, size, strtod(words[2], NULL), hang_seconds));
        return 0;
    }
    if (count == 4 && strcmp(words[1], "--abridge") == 0) {
        write_input(words[3], abridge_add_header(input, read_input(words[2])));
        return 0;
    }
    bool at_random = count == 6 && strcmp(words[1], "--random") == 0;
    if (at_random)
        run_at_random(strtod(words[2], NULL), strtoull(words[3], NULL, 10), words[4], words[5]);
    for (int i = 1; i < count && !at_random; i++)
        visit(words[i], count > 2, replay);
    if (replayed == 0) {
        fprintf(stderr, USAGE, words[0]);
        return 2;
    }
    printf("%s: %zu inputs passed\n", words[0], replayed);
    return 0;
}
