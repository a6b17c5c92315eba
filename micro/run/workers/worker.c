#include "run/workers/worker.h"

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

#include "base/numbers.h"
#include "base/system/kernel_file.h"
#include "os/progress.h"
#include "plan/replay.h"
#include "probe/profile/sampler.h"
#include "process/interrupt.h"
#include "process/layouts.h"
#include "process/obstacle.h"
#include "process/pause.h"
#include "process/process.h"
#include "run/workers/assignment.h"

static const double TIMEOUT_SECONDS = 15;
enum { POLL_MS = 250, READS_A_TURN = 64 };

void variant_dismiss(const worker_group *group, variant_run *one, gate_outcome outcome,
                     const char *why) {
    if (one->gate.outcome == GATE_FAIL)
        return;
    one->gate.outcome = outcome;
    one->gate.reason = text_format("%s", why);
    one->gate.replay = outcome == GATE_FAIL ? replay_command(group->run->whole, group->run->planned,
                                                             group->timing ? RUN_TIME : RUN_CHECK,
                                                             one->planned->name)
                                            : NULL;
}

// Bounded, so that a variant that prints without end still meets its time limit.
static void drain_output(worker *own) {
    char chunk[1 << 14];
    for (int turn = 0; turn < READS_A_TURN && own->output >= 0; turn++) {
        ssize_t got = read(own->output, chunk, sizeof chunk);
        if (got == 0) {
            close(own->output);
            own->output = -1;
        }
        if (got <= 0)
            return;
        if (!own->serves->output)
            own->serves->output = arena_alloc(1, sizeof(transcript));
        transcript *kept = own->serves->output;
        size_t excess =
            max_size(kept->length + (size_t)got, sizeof kept->bytes) - sizeof kept->bytes;
        memmove(kept->bytes, kept->bytes + excess, kept->length - excess);
        memcpy(kept->bytes + kept->length - excess, chunk, (size_t)got);
        kept->length += (size_t)got - excess;
        kept->dropped += excess;
        own->printed += (size_t)got;
    }
}

static int reap(worker *own, struct rusage *used) {
    int wait_status = process_reap(own->pid, used);
    own->pid = 0;
    drain_output(own);
    return wait_status;
}

void worker_kill(worker *own) {
    if (own->pid > 0)
        reap(own, NULL);
    if (!own->box)
        return;
    munmap(own->box, sizeof *own->box);
    close(own->socket);
    if (own->output >= 0)
        close(own->output);
    *own = (worker){0};
}

static const char *activity(const worker *own, order what, uint64_t argument) {
    static const char *const names[] = {
        [ORDER_OPEN] = "while starting", [ORDER_PREPARE] = "while building the input",
        [ORDER_SETUP] = "in setup",      [ORDER_BATCH] = "in the loop",
        [ORDER_COUNT] = "in the loop",   [ORDER_CHECK] = "in the check",
        [ORDER_REST] = "while resting",  [ORDER_QUIT] = "while exiting"};
    if (what == ORDER_CLAUSE)
        return text_format("in clause '%s'",
                           own->group->run->planned->declared->clauses[argument].name);
    const readings *phases = &own->box->phases;
    if ((what == ORDER_BATCH || what == ORDER_COUNT) && phases->count > 0)
        return text_format("in the loop, after phase '%s'", phases->items[phases->count - 1].name);
    return names[what];
}

double worker_step_seconds(const run_options *options, double allowed) {
    return options->timeout_seconds > 0 ? options->timeout_seconds : fmax(TIMEOUT_SECONDS, allowed);
}

static double time_limit(const worker *own) {
    const run_options *options = &own->group->run->whole->options;
    return worker_step_seconds(options, own->box->allowed_seconds) *
           (options->timeout_seconds > 0 ? 1 : own->slowdown);
}

typedef enum { ANSWERED, ENDED, TIMED_OUT, INTERRUPTED } waiting;

static waiting await_answer(worker *own) {
    bool listening = true;
    for (uint64_t start = pause_clock_ns(); !interrupted(); progress_tick()) {
        struct pollfd sources[] = {{listening ? own->socket : -1, POLLIN, 0},
                                   {own->output, POLLIN, 0}};
        // A closed socket means that the end is near. A child of the worker may also keep it open.
        if (poll(sources, COUNT_OF(sources), listening ? sampler_patience_ms(POLL_MS) : 1) < 0)
            continue;
        if (sources[1].revents)
            drain_output(own);
        char bell;
        if (sources[0].revents && read(own->socket, &bell, 1) == 1)
            return ANSWERED;
        listening &= !sources[0].revents;
        if (process_has_ended(own->pid))
            return ENDED;
        if (__atomic_exchange_n(&own->box->progressed, 0, __ATOMIC_RELAXED))
            start = pause_clock_ns();
        sampler_drain();
        pause_check_child(own->pid);
        if (pause_seconds_since(start) > time_limit(own))
            return TIMED_OUT;
    }
    return INTERRUPTED;
}

static const char *last_words_of(const worker *own) {
    const transcript *kept = own->serves->output;
    size_t length = kept ? min_size(own->printed, kept->length) : 0;
    return length ? text_as_utf8(kept->bytes + kept->length - length, length) : NULL;
}

typedef struct {
    order what;
    uint64_t argument;
    bool hung;
    int wait_status;
    struct rusage used;
} ending;

static const char *obstacle_to(const worker *own, const ending *end) {
    const mailbox *box = own->box;
    if (box->refused || box->outcome == GATE_SKIPPED)
        return NULL;
    if (box->lacked_memory)
        return obstacle_of_memory();
    // What a variant says when it fails by itself is its own account, and no evidence.
    return box->outcome == GATE_FAIL ? NULL
                                     : obstacle_behind(end->hung ? 0 : end->wait_status, &end->used,
                                                       own->serves->gate.last_words);
}

static void record_ending(const worker *own, const ending *end) {
    const mailbox *box = own->box;
    const char *during = activity(own, end->what, end->argument), *why = box->why.text;
    own->serves->gate.last_words = last_words_of(own);
    const char *obstacle = obstacle_to(own, end);
    own->serves->gate.ending =
        box->outcome == GATE_PASS ? ending_of(end->wait_status, end->hung) : NULL;
    if (box->refused && box->outcome == GATE_FAIL)
        own->group->run->refused = text_format("%s", why);
    if (box->activity[0] && box->outcome == GATE_PASS)
        during = text_format("%s, at %s", during, box->activity);
    if (obstacle)
        why = text_format("%s it %s", during, obstacle);
    else if (end->hung)
        why = text_format("hung %s: no answer in %g s (--timeout changes the limit)", during,
                          time_limit(own));
    else if (box->outcome == GATE_PASS)
        why = text_format("%s %s", process_describe_end(end->wait_status), during);
    else if (box->outcome == GATE_FAIL && (end->what == ORDER_CLAUSE || end->what == ORDER_PREPARE))
        why = text_format("%s: %s", during, why);
    if (own->group->timing)
        why = text_format("passed the gate, then during timing: %s", why);
    variant_dismiss(own->group, own->serves,
                    obstacle || box->outcome == GATE_SKIPPED ? GATE_SKIPPED : GATE_FAIL, why);
}

void worker_send(worker *own, order what, uint64_t argument) {
    mailbox *box = own->box;
    box->order = what;
    box->argument = argument;
    if (what == ORDER_CLAUSE)
        snprintf(box->clause, sizeof box->clause, "%s",
                 own->group->run->planned->declared->clauses[argument].name);
    send(own->socket, "", 1, MSG_NOSIGNAL);
}

bool worker_await(worker *own, order what, uint64_t argument) {
    mailbox *box = own->box;
    waiting result = await_answer(own);
    if (result == ANSWERED && what != ORDER_QUIT) {
        mailbox_distrust(box);
        return true;
    }

    ending end = {what, argument, result == TIMED_OUT};
    if (end.hung)
        process_ask_where(own->pid);
    end.wait_status = reap(own, &end.used);
    mailbox_distrust(box);
    bool retired = what == ORDER_QUIT && result == ENDED && end.wait_status == 0;
    if (!retired && result != INTERRUPTED)
        record_ending(own, &end);
    worker_kill(own);
    return retired;
}

bool worker_order(worker *own, order what, uint64_t argument) {
    worker_send(own, what, argument);
    return worker_await(own, what, argument);
}

// Not ru_maxrss, which would include what the process held before its exec.
double worker_peak_bytes(const worker *own) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", own->pid);
    return (double)kernel_file_number(path, "VmHWM", 0);
}

bool worker_retire(worker *own) {
    return worker_order(own, ORDER_QUIT, 0);
}

// The loader splits its list at spaces and colons, so such a path goes by descriptor.
static const char *preload_setting(const variant_run *one) {
    if (!one->planned->preload)
        return "LD_PRELOAD";
    return strpbrk(layout_path(one->planned->preload), " :$")
               ? text_format("LD_PRELOAD=/proc/self/fd/%d", PRELOAD_FD)
               : text_format("LD_PRELOAD=%s", layout_path(one->planned->preload));
}

// Gives an errno, or 0.
static int spawn(worker *own, const text_list *under) {
    const variant_run *one = own->serves;
    int sockets[2] = {-1, -1}, output[2] = {-1, -1}, error = 0;
    int shared = memfd_create("mailbox", MFD_CLOEXEC);
    int preload =
        one->planned->preload ? open(layout_path(one->planned->preload), O_RDONLY | O_CLOEXEC) : 0;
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
        own->box = box;
        own->socket = sockets[0];
        own->output = output[0];
        assignment_write(box, own->group->run, one);
        const case_run *run = own->group->run;
        own->box->workers = run->whole->options.kind != RUN_TIME ? 1
                            : run->planned->pairs > 0            ? 2
                                                                 : run->planned->variant_count;
        if (own->group->events)
            own->box->events = *own->group->events;
        process_spec spec = assignment_process(own->group->run, one, under);
        text_list_add(&spec.environment, preload_setting(one));
        spec.descriptors[STDOUT_FILENO] = spec.descriptors[STDERR_FILENO] = output[1];
        spec.descriptors[SOCKET_FD] = sockets[1];
        spec.descriptors[MAILBOX_FD] = shared;
        spec.descriptors[INPUT_FD] = own->group->run->shared->workers->input;
        spec.descriptors[PRELOAD_FD] = preload;
        own->pid = process_start(&spec);
        error = own->pid < 0 ? errno : 0;
    }
    int spent[] = {sockets[1], output[1], shared, preload};
    for (size_t i = 0; i < COUNT_OF(spent); i++)
        if (spent[i] > 0)
            close(spent[i]);
    return error;
}

static const binary *changed_file(const case_run *run, const variant_run *one) {
    variant_files loaded = variant_files_of(run, one);
    for (size_t i = 0; i < COUNT_OF(loaded.each); i++)
        if (loaded.each[i] && binary_changed(loaded.each[i]))
            return loaded.each[i];
    return NULL;
}

bool worker_start(worker *own, worker_group *group, variant_run *serves, const text_list *under) {
    *own = (worker){.group = group, .serves = serves, .slowdown = under ? WRAPPED_SLOWDOWN : 1};
    // A parent that grew with every worker would be ever slower to fork.
    size_t mark = arena_mark();
    int error = spawn(own, under);
    arena_release(mark);
    bool opened = !error && worker_order(own, ORDER_OPEN, 0);
    // Asked once the worker has loaded them, so that what it runs is what was hashed and gated.
    const binary *changed = changed_file(group->run, serves);
    if (changed) {
        serves->gate.outcome = GATE_PASS; // whatever else went wrong, this is the cause
        variant_dismiss(group, serves, GATE_FAIL,
                        text_format("%s changed during the run", changed->path));
    } else if (error) {
        variant_dismiss(group, serves, GATE_SKIPPED,
                        text_format("cannot start a worker: %s", strerror(error)));
    } else if (opened) {
        serves->uses_gpu |= own->box->uses_gpu;
        return true;
    }
    worker_kill(own);
    return false;
}
