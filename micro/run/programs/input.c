#include "run/programs/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "os/progress.h"
#include "process/interrupt.h"

#define OWN_INPUT "/proc/self/fd/0"

enum { PATIENCE_MS = 2000, POLL_MS = 100 };

static bool is_ready(int source, int milliseconds) {
    return poll(&(struct pollfd){source, POLLIN, 0}, 1, milliseconds) > 0;
}

static status copy_to_end(FILE *copy, int source, uint64_t bytes_max, reason *why) {
    char chunk[1 << 16];
    uint64_t total = 0;
    for (int waited_ms = 0; !interrupted();) {
        if (!is_ready(source, POLL_MS)) {
            if ((waited_ms += POLL_MS) == PATIENCE_MS) {
                progress_clear();
                fputs("assay: waiting for the input to end; if the commands need none, give "
                      "--input /dev/null\n",
                      stderr);
            }
            continue;
        }
        ssize_t got = read(source, chunk, sizeof chunk);
        if (got < 0)
            return FAIL(why, STATUS_BAD_INPUT, "cannot read the input: %s", strerror(errno));
        if ((total += (uint64_t)got) > bytes_max)
            return FAIL(why, STATUS_BAD_INPUT,
                        "the piped input is over %" PRIu64 " MiB, which is the limit "
                        "(--stream-limit); a file given with --input may have any size",
                        bytes_max >> 20);
        if (got == 0 || fwrite(chunk, 1, (size_t)got, copy) != (size_t)got)
            return STATUS_OK;
    }
    return FAIL(why, STATUS_BAD_INPUT, "interrupted while reading the input");
}

static status keep_copy(program_input *input, int source, reason *why) {
    input->is_pending = false;
    FILE *copy = fopen(input->copy, "we");
    status outcome = copy ? copy_to_end(copy, source, input->bytes_max, why) : STATUS_OK;
    bool empty = copy && ftell(copy) == 0, failed = !copy || ferror(copy);
    if ((copy && fclose(copy) != 0) || failed)
        return FAIL(why, STATUS_BAD_INPUT,
                    "cannot keep the input in %s: %s; TMPDIR chooses another place", input->copy,
                    strerror(errno));
    return outcome != STATUS_OK || empty ? outcome : binary_open(&input->file, input->copy, why);
}

static status open_given(program_input *input, const char *path, reason *why) {
    struct stat about;
    if (stat(path, &about) == 0 && S_ISREG(about.st_mode)) {
        input->name = path;
        return binary_open(&input->file, path, why);
    }
    int source = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (source < 0)
        return FAIL(why, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(errno));
    status outcome = keep_copy(input, source, why);
    close(source);
    return outcome;
}

status input_open(program_input *input, const char *given, const char *folder, uint64_t bytes_max,
                  reason *why) {
    *input = (program_input){.copy = text_format("%s/input", folder), .bytes_max = bytes_max};
    if (given && strcmp(given, "-") != 0 && strcmp(given, "/dev/stdin") != 0)
        return open_given(input, given, why);
    struct stat about;
    char path[PATH_MAX];
    // nohup leaves a stdin that is open only for writing.
    if (fstat(STDIN_FILENO, &about) != 0 || (isatty(STDIN_FILENO) && !given) ||
        (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY)
        return STATUS_OK;
    if (S_ISREG(about.st_mode) && lseek(STDIN_FILENO, 0, SEEK_CUR) == 0 &&
        realpath(OWN_INPUT, path) && access(path, R_OK) == 0)
        return open_given(input, text_format("%s", path), why);
    input->is_pending = !given && !is_ready(STDIN_FILENO, 0);
    return input->is_pending ? STATUS_OK : keep_copy(input, STDIN_FILENO, why);
}

// Runs it on a pipe that holds one byte, to see whether that is taken.
static bool reads_input(launch_result *ran, process_spec spec, const launch_options *options) {
    int ends[2], unread = 1;
    if (pipe2(ends, O_CLOEXEC) != 0 || write(ends[1], "\n", 1) != 1)
        return true;
    close(ends[1]);
    spec.descriptors[STDIN_FILENO] = ends[0];
    *ran = launch(spec, options);
    ioctl(ends[0], FIONREAD, &unread);
    close(ends[0]);
    return unread == 0;
}

launch_result input_launch(program_input *input, process_spec spec, launch_options options) {
    launch_result ran = {0};
    reason why;
    if (input->is_pending && !reads_input(&ran, spec, &options))
        return ran;
    if (input->is_pending)
        return keep_copy(input, STDIN_FILENO, &why) == STATUS_OK
                   ? (launch_result){.is_void = true}
                   : (launch_result){text_format("had no input: %s", why.text), .obstructed = true};
    options.input = input->file ? input->file->path : NULL;
    return launch(spec, &options);
}

const char *input_replay(const program_input *input, const char *line) {
    if (!input->file || strstr(line, " --input"))
        return line;
    return input->name ? text_format("%s --input %s", line, text_shell_word(input->name))
                       : text_format("%s  # with the same input piped in", line);
}
