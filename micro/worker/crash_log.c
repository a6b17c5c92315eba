// Nothing here calls malloc, which may be what crashed.
#include "worker/crash_log.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <unwind.h>

#include "base/compiler.h"

enum { FRAMES_MAX = 64, STACK_BYTES = 1 << 16 };

static const char *log_path;

typedef struct {
    int file, frames;
} walk;

// Each frame is written as it is found, since the walk may crash on a broken stack.
static _Unwind_Reason_Code write_frame(struct _Unwind_Context *context, void *opaque) {
    static char path[PATH_MAX], line[PATH_MAX + 256];
    walk *state = opaque;
    int interrupted;
    uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
    if (!interrupted && state->frames == 0) // still the handler's own
        return _URC_NO_REASON;
    if (!interrupted && address == 0) // beyond the outermost
        return _URC_END_OF_STACK;
    address -= !interrupted; // from after a call back into it
    Dl_info found = {0};
    struct link_map *object = NULL;
    if (!dladdr1((void *)address, &found, (void **)&object, RTLD_DL_LINKMAP) ||
        !realpath(object->l_name[0] ? object->l_name : "/proc/self/exe", path))
        path[0] = '\0';
    int length = snprintf(line, sizeof line, "%zx\t%.200s\t%s\n",
                          path[0] ? address - object->l_addr : address,
                          found.dli_sname ? found.dli_sname : "", path);
    return write(state->file, line, (size_t)length) == length && ++state->frames < FRAMES_MAX
               ? _URC_NO_REASON
               : _URC_END_OF_STACK;
}

static void log_stack(int number) {
    walk state = {open(log_path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)};
    if (state.file >= 0)
        _Unwind_Backtrace(write_frame, &state);
    raise(number);
}

__attribute__((constructor)) static void watch_for_crashes(void) {
    static const int numbers[] = {SIGSEGV, SIGBUS,  SIGABRT,         SIGFPE,
                                  SIGILL,  SIGTRAP, CRASH_LOG_SIGNAL};
    static char stack[STACK_BYTES];
    if (!(log_path = secure_getenv(CRASH_LOG_VARIABLE)))
        return;
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_handler = log_stack,
                               .sa_flags = (int)(SA_ONSTACK | SA_RESETHAND | SA_NODEFER)};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &action, NULL);
}
