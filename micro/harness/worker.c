#include "harness/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/kernel_file.h"
#include "base/numbers.h"
#include "harness/assignment.h"
#include "harness/interrupt.h"
#include "harness/process.h"
#include "harness/progress.h"
#include "harness/replay.h"
#include "os/obstacle.h"
#include "os/pause.h"

static const double TIMEOUT_SECONDS = 15;
enum { POLL_MS = 250, READS_A_TURN = 64 };

void crew_dismiss(const crew *team, contender *one, gate_outcome outcome, const char *why) {
    if (one->gate == GATE_FAIL)
        return;
    one->gate = outcome;
    one->reason = text_format("%s", why);
    one->replay = outcome == GATE_FAIL ? replay_command(team->run, team->timing ? "run" : "check",
                                                        one->name, team->timing)
                                       : NULL;
}

// Bounded, so that a variant that prints without end still meets its time limit.
static void drain_output(worker *hand) {
    char chunk[1 << 14];
    for (int turn = 0; turn < READS_A_TURN && hand->output >= 0; turn++) {
        ssize_t got = read(hand->output, chunk, sizeof chunk);
        if (got == 0) {
            close(hand->output);
            hand->output = -1;
        }
        if (got <= 0)
            return;
        if (!hand->serves->output)
            hand->serves->output = keep(1, sizeof(transcript));
        transcript *kept = hand->serves->output;
        size_t excess =
            max_size(kept->length + (size_t)got, sizeof kept->bytes) - sizeof kept->bytes;
        memmove(kept->bytes, kept->bytes + excess, kept->length - excess);
        memcpy(kept->bytes + kept->length - excess, chunk, (size_t)got);
        kept->length += (size_t)got - excess;
        kept->dropped += excess;
        hand->printed += (size_t)got;
    }
}

static int reap(worker *hand, struct rusage *used) {
    int wait_status = process_reap(hand->pid, used);
    hand->pid = 0;
    drain_output(hand);
    return wait_status;
}

void worker_kill(worker *hand) {
    if (hand->pid > 0)
        reap(hand, NULL);
    if (!hand->box)
        return;
    munmap(hand->box, sizeof *hand->box);
    close(hand->socket);
    if (hand->output >= 0)
        close(hand->output);
    *hand = (worker){0};
}

static const char *activity(const worker *hand, order what, uint64_t argument) {
    static const char *const names[] = {
        [ORDER_OPEN] = "while starting", [ORDER_PREPARE] = "while building the input",
        [ORDER_SETUP] = "in setup",      [ORDER_BATCH] = "in the loop",
        [ORDER_COUNT] = "in the loop",   [ORDER_CHECK] = "in the check",
        [ORDER_QUIT] = "while exiting"};
    if (what == ORDER_CLAUSE)
        return text_format("in clause '%s'", hand->team->run->declared->clauses[argument].name);
    const figures *phases = &hand->box->phases;
    if ((what == ORDER_BATCH || what == ORDER_COUNT) && phases->count > 0)
        return text_format("in the loop, after phase '%s'", phases->items[phases->count - 1].name);
    return names[what];
}

static double time_limit(const worker *hand) {
    double chosen = hand->team->run->asked->timeout_seconds;
    return chosen > 0 ? chosen : fmax(TIMEOUT_SECONDS, hand->box->allowed_seconds) * hand->slowdown;
}

typedef enum { ANSWERED, ENDED, TIMED_OUT, INTERRUPTED } waiting;

static waiting await_answer(worker *hand) {
    bool listening = true;
    for (uint64_t start = pause_clock_ns(); !interrupted(); progress_tick()) {
        struct pollfd sources[] = {{listening ? hand->socket : -1, POLLIN, 0},
                                   {hand->output, POLLIN, 0}};
        // A closed socket means that the end is near. A child of the worker may also keep it open.
        if (poll(sources, COUNT_OF(sources), listening ? POLL_MS : 1) < 0)
            continue;
        if (sources[1].revents)
            drain_output(hand);
        char bell;
        if (sources[0].revents && read(hand->socket, &bell, 1) == 1)
            return ANSWERED;
        listening &= !sources[0].revents;
        if (process_has_ended(hand->pid))
            return ENDED;
        if (__atomic_exchange_n(&hand->box->progressed, 0, __ATOMIC_RELAXED))
            start = pause_clock_ns();
        pause_check_child(hand->pid);
        if (pause_seconds_since(start) > time_limit(hand))
            return TIMED_OUT;
    }
    return INTERRUPTED;
}

static const char *last_words_of(const worker *hand) {
    const transcript *kept = hand->serves->output;
    size_t own = kept ? min_size(hand->printed, kept->length) : 0;
    return own ? text_as_utf8(kept->bytes + kept->length - own, own) : NULL;
}

typedef struct {
    order what;
    uint64_t argument;
    bool hung;
    int wait_status;
    struct rusage used;
} ending;

static const char *obstacle_to(const worker *hand, const ending *end) {
    const mailbox *box = hand->box;
    if (box->refused || box->outcome == GATE_SKIPPED)
        return NULL;
    if (box->lacked_memory)
        return obstacle_of_memory();
    // What a variant says when it fails by itself is its own account, and no evidence.
    return box->outcome == GATE_FAIL ? NULL
                                     : obstacle_behind(end->hung ? 0 : end->wait_status, &end->used,
                                                       hand->serves->last_words);
}

static void record_ending(const worker *hand, const ending *end) {
    const mailbox *box = hand->box;
    const char *during = activity(hand, end->what, end->argument), *why = box->why.text;
    hand->serves->last_words = last_words_of(hand);
    const char *obstacle = obstacle_to(hand, end);
    hand->serves->hung = end->hung && !obstacle;
    if (box->refused && box->outcome == GATE_FAIL)
        hand->team->run->refused = text_format("%s", why);
    if (box->activity[0] && box->outcome == GATE_PASS)
        during = text_format("%s, at %s", during, box->activity);
    if (obstacle)
        why = text_format("%s it %s", during, obstacle);
    else if (end->hung)
        why = text_format("hung %s: no answer in %g s (--timeout changes the limit)", during,
                          time_limit(hand));
    else if (box->outcome == GATE_PASS)
        why = text_format("%s %s", process_describe_end(end->wait_status), during);
    else if (box->outcome == GATE_FAIL && (end->what == ORDER_CLAUSE || end->what == ORDER_PREPARE))
        why = text_format("%s: %s", during, why);
    if (hand->team->timing)
        why = text_format("passed the gate, then during timing: %s", why);
    crew_dismiss(hand->team, hand->serves,
                 obstacle || box->outcome == GATE_SKIPPED ? GATE_SKIPPED : GATE_FAIL, why);
}

bool worker_order(worker *hand, order what, uint64_t argument) {
    mailbox *box = hand->box;
    box->order = what;
    box->argument = argument;
    if (what == ORDER_CLAUSE)
        snprintf(box->clause, sizeof box->clause, "%s",
                 hand->team->run->declared->clauses[argument].name);
    send(hand->socket, "", 1, MSG_NOSIGNAL);
    waiting result = await_answer(hand);
    if (result == ANSWERED && what != ORDER_QUIT) {
        mailbox_distrust(box);
        return true;
    }

    ending end = {what, argument, result == TIMED_OUT};
    if (end.hung)
        process_ask_where(hand->pid);
    end.wait_status = reap(hand, &end.used);
    mailbox_distrust(box);
    bool retired = what == ORDER_QUIT && result == ENDED && end.wait_status == 0;
    if (!retired && result != INTERRUPTED)
        record_ending(hand, &end);
    worker_kill(hand);
    return retired;
}

// Not ru_maxrss, which would include what the process held before its exec.
double worker_peak_bytes(const worker *hand) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", hand->pid);
    return (double)kernel_file_number(path, "VmHWM", 0);
}

bool worker_retire(worker *hand) {
    return worker_order(hand, ORDER_QUIT, 0);
}

// The loader splits its list at spaces and colons, so such a path goes by descriptor.
static const char *preload_setting(const contender *one) {
    if (!one->preload)
        return "LD_PRELOAD";
    return strpbrk(one->preload->path, " :$")
               ? text_format("LD_PRELOAD=/proc/self/fd/%d", PRELOAD_FD)
               : text_format("LD_PRELOAD=%s", one->preload->path);
}

// Gives an errno, or 0.
static int spawn(worker *hand, const text_list *under) {
    const contender *one = hand->serves;
    int sockets[2] = {-1, -1}, output[2] = {-1, -1}, error = 0;
    int shared = memfd_create("mailbox", MFD_CLOEXEC);
    int preload = one->preload ? open(one->preload->path, O_RDONLY | O_CLOEXEC) : 0;
    void *box = MAP_FAILED;
    if (shared >= 0 && preload >= 0 && ftruncate(shared, sizeof(mailbox)) == 0 &&
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) == 0 &&
        pipe2(output, O_CLOEXEC) == 0 && fcntl(output[0], F_SETFL, O_NONBLOCK) == 0)
        box = mmap(NULL, sizeof(mailbox), PROT_READ | PROT_WRITE, MAP_SHARED, shared, 0);
    if (box == MAP_FAILED) {
        error = errno;
        close(sockets[0]);
        close(output[0]);
    } else {
        hand->box = box;
        hand->socket = sockets[0];
        hand->output = output[0];
        assignment_write(box, hand->team->run, one);
        hand->box->workers = hand->team->strict          ? 1
                             : hand->team->run->in_heats ? 2
                                                         : hand->team->run->contender_count;
        if (hand->team->counting)
            hand->box->events = *hand->team->run->events;
        process_spec spec = assignment_process(hand->team->run, one, under);
        text_list_add(&spec.environment, preload_setting(one));
        spec.descriptors[STDOUT_FILENO] = spec.descriptors[STDERR_FILENO] = output[1];
        spec.descriptors[SOCKET_FD] = sockets[1];
        spec.descriptors[MAILBOX_FD] = shared;
        spec.descriptors[INPUT_FD] = hand->team->input->descriptor;
        spec.descriptors[PRELOAD_FD] = preload;
        hand->pid = process_start(&spec);
        error = hand->pid < 0 ? errno : 0;
    }
    int spent[] = {sockets[1], output[1], shared, preload};
    for (size_t i = 0; i < COUNT_OF(spent); i++)
        if (spent[i] > 0)
            close(spent[i]);
    return error;
}

static const binary *changed_file(const trial *run, const contender *one) {
    const binary *loaded[] = {one->preload, one->module, one->build, run->library};
    for (size_t i = 0; i < COUNT_OF(loaded); i++)
        if (loaded[i] && binary_changed(loaded[i]))
            return loaded[i];
    return NULL;
}

bool worker_start(worker *hand, crew *team, contender *serves, const text_list *under) {
    *hand = (worker){.team = team, .serves = serves, .slowdown = under ? WRAPPED_SLOWDOWN : 1};
    // A parent that grew with every worker would be ever slower to fork.
    const void *mark = keep_mark();
    int error = spawn(hand, under);
    keep_release(mark);
    bool opened = !error && worker_order(hand, ORDER_OPEN, 0);
    // Asked once the worker has loaded them, so that what it runs is what was hashed and gated.
    const binary *changed = changed_file(team->run, serves);
    if (changed) {
        serves->gate = GATE_PASS; // whatever else went wrong, this is the cause
        crew_dismiss(team, serves, GATE_FAIL,
                     text_format("%s changed during the run", changed->path));
    } else if (error) {
        crew_dismiss(team, serves, GATE_SKIPPED,
                     text_format("cannot start a worker: %s", strerror(error)));
    } else if (opened) {
        serves->uses_gpu = hand->box->uses_gpu;
        return true;
    }
    worker_kill(hand);
    return false;
}
