#include "targets/entries/recorder.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "alloc/trace/reader.h"
#include "base/check.h"
#include "base/numbers.h"
#include "generate/files/scratch.h"

static void *library;
static struct {
    record calls[16];
    size_t count;
} expected;

#define THEIR(function) ((__typeof__(function) *)dlsym(library, #function))

static void *noted(void *block, record_kind kind, size_t size, size_t alignment) {
    CHECK(block && (uintptr_t)block % max_size(alignment, 1) == 0);
    expected.calls[expected.count++] = (record){kind, 0, size, alignment};
    return block;
}

static void make_calls(size_t size, size_t alignment) {
    const size_t page = (size_t)getpagesize();
    void *block = noted(THEIR(malloc)(size), RECORD_MALLOC, size, 0);
    block = noted(THEIR(realloc)(block, 2 * size), RECORD_REALLOC, 2 * size, 0);
    // Calls that fail or do nothing are left out.
    CHECK(!THEIR(realloc)(block, SIZE_MAX / 2) && !THEIR(malloc)(SIZE_MAX / 2) && errno == ENOMEM);
    CHECK(THEIR(posix_memalign)(&block, 4, 1) == EINVAL &&
          THEIR(posix_memalign)(&block, 24, 1) == EINVAL);
    CHECK(THEIR(posix_memalign)(&block, 8, SIZE_MAX / 2) == ENOMEM);
    THEIR(free)(NULL);
    THEIR(free)(noted(block, RECORD_FREE, 0, 0));
    block = noted(THEIR(calloc)(3, size), RECORD_CALLOC, 3 * size, 0);
    CHECK(!THEIR(realloc)(noted(block, RECORD_FREE, 0, 0), 0));
    noted(THEIR(realloc)(NULL, size), RECORD_MALLOC, size, 0);
    noted(THEIR(memalign)(alignment - 1, size), RECORD_MEMALIGN, size, alignment);
    noted(THEIR(memalign)(1, size), RECORD_MEMALIGN, size, sizeof(void *));
    noted(THEIR(aligned_alloc)(alignment, size), RECORD_MEMALIGN, size, alignment);
    CHECK(THEIR(posix_memalign)(&block, alignment, size) == 0);
    noted(block, RECORD_MEMALIGN, size, alignment);
    noted(THEIR(valloc)(size), RECORD_MEMALIGN, size, page);
    noted(THEIR(pvalloc)(size), RECORD_MEMALIGN, divide_up(size, page) * page, page);
}

static void *call_once(void *unused) {
    int cancelling;
    errno = EDOM;
    CHECK(THEIR(malloc)(1) && errno == EDOM);
    pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, &cancelling);
    CHECK(cancelling == PTHREAD_CANCEL_ENABLE);
    return unused;
}

// Gives the lane of the file's chunk, whose records are left in the reader.
static uint32_t read_chunk(lane_reader *reader, int file, off_t index) {
    chunk_header chunk;
    const off_t start = index * CHUNK_SPACING;
    CHECK(pread(file, &chunk, sizeof chunk, start) == sizeof chunk);
    *reader = (lane_reader){file, chunk.lane, (uint64_t)start,
                            (uint64_t)start + sizeof chunk + chunk.bytes};
    return chunk.lane;
}

// A child starts a file of its own, in the first lane, and knows none of its parent's blocks.
static void record_child(lane_reader *reader) {
    void *inherited = THEIR(malloc)(1);
    int ending;
    glob_t found;
    record next;
    const pid_t child = fork();
    if (child == 0) {
        THEIR(free)(inherited);
        _exit(!THEIR(malloc)(7));
    }
    CHECK(child > 0 && waitpid(child, &ending, 0) == child && ending == 0);
    CHECK(glob(scratch_path("*").text, 0, NULL, &found) == 0 && found.gl_pathc == 2);
    const int file = open(found.gl_pathv[1], O_RDONLY | O_CLOEXEC);
    CHECK(read_chunk(reader, file, 0) == 0 && lane_next(reader, &next));
    CHECK(next.kind == RECORD_MALLOC && next.amount == 7 && !lane_next(reader, &next));
    close(file);
    globfree(&found);
}

void call_recorder(rng *generator) {
    static lane_reader reader;
    char path[PATH_MAX + 32] = "";
    CHECK(readlink("/proc/self/exe", path, PATH_MAX) > 0);
    stpcpy(strrchr(path, '/'), "/../libassay-record.so");
    setenv(RECORDING_FOLDER_VARIABLE, scratch_open(), 1);
    // So that its calls among its own functions stay there.
    CHECK(library = dlopen(path, RTLD_NOW | RTLD_DEEPBIND));
    make_calls(1 + rng_below(generator, 1 << 16), (size_t)8 << rng_below(generator, 10));
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, call_once, NULL) == 0 && pthread_join(thread, NULL) == 0);

    glob_t found;
    record next;
    CHECK(glob(scratch_path("*").text, 0, NULL, &found) == 0 && found.gl_pathc == 1);
    const int file = open(found.gl_pathv[0], O_RDONLY | O_CLOEXEC);
    CHECK(read_chunk(&reader, file, 0) == 0);
    for (const record *call = expected.calls; call < expected.calls + expected.count; call++)
        CHECK(lane_next(&reader, &next) && next.kind == call->kind && next.amount == call->amount &&
              next.alignment == call->alignment);
    CHECK(!lane_next(&reader, &next) && read_chunk(&reader, file, 1) == 1);
    close(file);
    globfree(&found);
    record_child(&reader);
    scratch_close();
}
