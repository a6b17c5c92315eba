#include "inject/barriers.h"

#include <errno.h>
#include <sys/syscall.h>

bool barriers_fail;

// NOLINTBEGIN(*-reserved-*): the linker's names

long __real_syscall(long number, ...);

// No caller has more than four arguments.
long __wrap_syscall(long number, long first, long second, long third, long fourth) {
    if (number != SYS_membarrier || !barriers_fail)
        return __real_syscall(number, first, second, third, fourth);
    errno = ENOSYS;
    return -1;
}

// NOLINTEND(*-reserved-*)
