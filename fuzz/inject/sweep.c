#include "inject/sweep.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <unistd.h>

static _Atomic status expected;

bool sweep_strikes(status kind) {
    if (!failure_strikes())
        return false;
    expected = kind;
    errno = EIO;
    return true;
}

status sweep_shelter(status outcome) {
    failing_malloc_end(STATUS_OK, NULL);
    return outcome;
}

status sweep(choices *input, operation *attempt, void *context, reason *why) {
    const size_t stride = 1 + choose(input, 256);
    for (size_t failing = 1 + choose(input, 256);; failing += stride) {
        failure_plan(failing);
        expected = STATUS_NO_MEMORY;
        *why = (reason){""};
        const status outcome = attempt(context, why);
        const bool struck = failure_struck();
        failure_plan(0);
        if (!struck)
            return outcome;
        // A file that cannot be mapped cannot be read.
        if (outcome != STATUS_OK)
            expect_refused(outcome, strstr(why->text, "cannot read") ? STATUS_BAD_INPUT : expected,
                           " ", why);
    }
}

// NOLINTBEGIN(*-reserved-*): the linker's names

int __real_open(const char *path, int flags, ...);
ssize_t __real_pread(int file, void *to, size_t bytes, off_t offset);
int __real_getentropy(void *to, size_t bytes);
int __real_posix_fallocate(int file, off_t offset, off_t bytes);
int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *run(void *),
                          void *context);

int __wrap_open(const char *path, int flags, ...) {
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return sweep_strikes(STATUS_BAD_INPUT) ? -1 : __real_open(path, flags, mode);
}

ssize_t __wrap_pread(int file, void *to, size_t bytes, off_t offset) {
    return sweep_strikes(STATUS_BAD_INPUT) ? -1 : __real_pread(file, to, bytes, offset);
}

int __wrap_getentropy(void *to, size_t bytes) {
    return sweep_strikes(STATUS_UNAVAILABLE) ? -1 : __real_getentropy(to, bytes);
}

int __wrap_posix_fallocate(int file, off_t offset, off_t bytes) {
    return sweep_strikes(STATUS_UNAVAILABLE) ? ENOSPC : __real_posix_fallocate(file, offset, bytes);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *run(void *),
                          void *context) {
    return sweep_strikes(STATUS_OK) ? EAGAIN
                                    : __real_pthread_create(thread, attributes, run, context);
}

// NOLINTEND(*-reserved-*)
