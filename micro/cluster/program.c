#include "cluster/program.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "os/binary.h"
#include "os/files.h"
#include "process/interrupt.h"
#include "process/process.h"

text_list words_of(const char *const *words) {
    text_list list = {0};
    while (*words)
        text_list_add(&list, *words++);
    return list;
}

static text_list unwanted_variables(void) {
    text_list names = {0};
    for (char **entry = environ; *entry; entry++)
        if (g_regex_match_simple("^(SQUEUE_|SINFO_|SCANCEL_|SBATCH_WAIT=)", *entry, 0, 0))
            text_list_add(&names, text_split(*entry, '=').items[0]);
    return names;
}

static text_list lines_in(int file) {
    text_list lines = read_lines(text_format("/proc/self/fd/%d", file));
    close(file);
    return lines;
}

// An interrupt gives it a while to finish, so that a job which is being submitted gets cancelled.
status program_ask(text_list *lines, const text_list *words, reason *why) {
    enum { WAIT_MS = 2, WAITS_AFTER_INTERRUPT = 5000 };
    const char *name = words->items[0];
    process_spec spec = {find_program(name), *words, unwanted_variables()};
    if (!spec.program)
        return FAIL(why, STATUS_UNAVAILABLE, "there is no %s on the PATH", name);
    spec.descriptors[STDOUT_FILENO] = memfd_create("out", MFD_CLOEXEC);
    spec.descriptors[STDERR_FILENO] = memfd_create("err", MFD_CLOEXEC);
    pid_t child = process_start(&spec);
    const char *unstarted = child < 0 ? strerror(errno) : NULL;
    for (int waits = 0; !unstarted && !process_has_ended(child) && waits < WAITS_AFTER_INTERRUPT;
         waits += interrupted())
        poll(NULL, 0, WAIT_MS);
    int wait_status = unstarted ? 0 : process_reap(child, NULL);
    *lines = lines_in(spec.descriptors[STDOUT_FILENO]);
    text_list errors = lines_in(spec.descriptors[STDERR_FILENO]);
    if (unstarted)
        return FAIL(why, STATUS_BAD_INPUT, "cannot start %s: %s", name, unstarted);
    if (wait_status == 0)
        return STATUS_OK;
    return errors.count
               ? FAIL(why, STATUS_BAD_INPUT, "%s said: %s", name, text_join(&errors, "; "))
               : FAIL(why, STATUS_BAD_INPUT, "%s %s", name, process_describe_end(wait_status));
}
