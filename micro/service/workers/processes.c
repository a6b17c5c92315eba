#include "service/workers/processes.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "filecoin/prover/key_files.h"
#include "process/process.h"
#include "service/workers/channel.h"

typedef struct {
    pid_t pid;     // 0 if there is none
    int socket;    // 0 once nothing more is to be read
    int unstarted; // the errno, until the engine has been told
} member;

static worker_orders common;
static member members[WORKERS + 1];

static void hang_up(member *one) {
    if (one->socket)
        close(one->socket);
    one->socket = 0;
}

static void dismiss(size_t worker) {
    hang_up(&members[worker]);
    if (members[worker].pid)
        kill(members[worker].pid, SIGKILL);
}

static const char *title_of(size_t worker) {
    return worker < FIRST_READER ? text_format("%s", circuit_id((circuit_number)worker).text)
           : worker < WORKERS    ? text_format("reader-%s", priority_names[worker - FIRST_READER])
                                 : "surveyor";
}

// From these very bytes, even after an upgrade has replaced the file.
static void start(size_t worker) {
    member *one = &members[worker];
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) {
        one->unstarted = errno;
        return;
    }
    const size_t mark = arena_mark();
    process_spec spec = {
        "/proc/self/exe",
        .descriptors = {[STDERR_FILENO] = STDERR_FILENO, [WORKER_SOCKET] = ends[1]}};
    text_list_add(&spec.arguments, program_invocation_name);
    text_list_add(&spec.arguments, WORKER_WORD);
    text_list_add(&spec.arguments, title_of(worker));
    const pid_t child = process_start(&spec);
    *one = (member){MAX(child, 0), ends[0], child < 0 ? errno : 0};
    arena_release(mark);
    close(ends[1]);
    common.worker = worker;
    if (!channel_send(one->socket, &common, sizeof common, -1))
        dismiss(worker);
}

static void assign(size_t worker, const task *asked, int file) {
    member *one = &members[worker];
    if (!one->pid && !one->unstarted) {
        start(worker);
        if (one->socket)
            fcntl(one->socket, F_SETFL, O_NONBLOCK);
    }
    if (one->socket && !channel_send(one->socket, asked, sizeof *asked, file))
        dismiss(worker);
}

static size_t key_bytes(circuit_number which) {
    const filecoin_shape shape = shape_of_circuit(which);
    key_path path;
    struct stat facts;
    return key_path_of(&path, common.folder, &shape, KEY_PARAMS, &(reason){""}) == STATUS_OK &&
                   stat(path.text, &facts) == 0
               ? (size_t)facts.st_size
               : 0;
}

static void log_line(const char *line) {
    fprintf(stderr, "assay: %s\n", line);
}

const engine_world processes_world = {assign, dismiss, key_bytes, clock_wall_ns, log_line};

// Its process has ended, or is about to. The text is the arena's.
static const char *reap(member *one) {
    const char *how = one->pid ? process_describe_end(process_reap(one->pid, NULL))
                               : text_format("could not be started: %s", strerror(one->unstarted));
    hang_up(one);
    *one = (member){0};
    return how;
}

status processes_open(device_survey *found, const worker_orders *orders, reason *why) {
    member *surveyor = &members[SURVEYOR];
    survey_report report;
    common = *orders;
    start(SURVEYOR);
    const bool answered =
        surveyor->socket && channel_receive(surveyor->socket, &report, sizeof report, NULL);
    const char *how = reap(surveyor);
    if (!answered)
        return FAIL(why, STATUS_FAULT, "the worker that looked for a device %s", how);
    *found = report.found;
    *why = report.why;
    common.device.kind = found->card_count > 0 ? DEVICE_CUDA : DEVICE_CPU;
    return report.outcome;
}

void processes_close(void) {
    for (size_t worker = 0; worker < WORKERS; worker++)
        dismiss(worker);
    for (member *one = members; one < members + WORKERS; one++)
        if (one->pid)
            reap(one);
}

bool processes_watch(struct pollfd sources[WORKERS]) {
    bool has_news = false;
    for (size_t worker = 0; worker < WORKERS; worker++) {
        sources[worker] = (struct pollfd){members[worker].socket ?: -1, POLLIN};
        has_news |= members[worker].unstarted != 0;
    }
    return has_news;
}

// A process is waited for only once it has ended, since giving back a card's memory takes seconds.
void processes_collect(engine *listener, const struct pollfd sources[WORKERS], bool child_ended) {
    for (size_t worker = 0; worker < WORKERS; worker++) {
        member *one = &members[worker];
        const bool ended =
            one->unstarted || (child_ended && one->pid && process_has_ended(one->pid));
        task_report report;
        while ((ended || sources[worker].revents) && one->socket &&
               channel_receive(one->socket, &report, sizeof report, NULL))
            engine_report(listener, worker, &report);
        if (sources[worker].revents & (POLLHUP | POLLERR))
            hang_up(one);
        if (!ended)
            continue;
        const size_t mark = arena_mark();
        engine_lost(listener, worker, reap(one));
        arena_release(mark);
    }
}
