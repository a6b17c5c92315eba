#include "service/daemon.h"

#include <malloc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "os/progress.h"
#include "os/text.h"
#include "service/rpc/server.h"
#include "service/workers/processes.h"

typedef struct {
    engine_call call; // first, so that it leads here
    reason *failure;
} preloading;

typedef struct {
    engine *own;
    int signals, calls;
    size_t stop_requests;
    preloading preloads[CIRCUITS];
    reason failure; // of a preload
} daemon_state;

// Before any thread starts. Workers inherit the mask, so a signal to all of a service's processes
// still lets the running jobs finish.
static int watch_signals(void) {
    static const int watched[] = {SIGTERM, SIGINT, SIGHUP, SIGCHLD};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < COUNT_OF(watched); i++) {
        struct sigaction usual;
        sigaction(watched[i], NULL, &usual);
        if (watched[i] != SIGHUP || usual.sa_handler != SIG_IGN) // as under nohup
            sigaddset(&set, watched[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    return signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
}

// Each job and each client takes a descriptor.
static void allow_many_files(void) {
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
}

static void on_preloaded(engine_call *call, call_code code, const void *response,
                         const char *error) {
    reason *failure = ((preloading *)call)->failure;
    (void)response;
    if (code != CODE_OK && code != CODE_UNAVAILABLE && !failure->text[0])
        reason_set(failure, "cannot preload %s: %s", circuit_id(call->circuit).text, error);
}

static void begin_preloads(daemon_state *state, const bool wanted[CIRCUITS]) {
    for (circuit_number which = 0; which < CIRCUITS; which++) {
        state->preloads[which] = (preloading){
            {METHOD_PRELOAD, .circuit = which, .answer = on_preloaded}, &state->failure};
        if (wanted[which])
            engine_take(state->own, &state->preloads[which].call);
    }
}

// Gives whether a child has ended.
static bool take_signals(daemon_state *state) {
    bool child_ended = false;
    for (struct signalfd_siginfo one; read(state->signals, &one, sizeof one) == sizeof one;) {
        child_ended |= one.ssi_signo == SIGCHLD;
        if (one.ssi_signo == SIGCHLD || state->stop_requests++ > 0)
            continue;
        notify("stopping once the running jobs have ended; a second signal cancels them");
        server_stop_serving();
        engine_stop(state->own);
    }
    return child_ended;
}

static void serve(daemon_state *state) {
    enum { SIGNALS = WORKERS, CALLS, SOURCES };
    for (;;) {
        const uint64_t wait_ns = engine_advance(state->own);
        if (engine_is_done(state->own) || state->stop_requests > 1 || state->failure.text[0])
            return;
        struct pollfd sources[SOURCES] = {
            [SIGNALS] = {state->signals, POLLIN}, [CALLS] = {state->calls, POLLIN}};
        const bool has_news = processes_watch(sources);
        poll(sources, SOURCES, has_news ? 0 : (int)(wait_ns / MILLISECOND_NS));
        processes_collect(state->own, sources, sources[SIGNALS].revents && take_signals(state));
        if (sources[CALLS].revents)
            server_dispatch();
    }
}

status daemon_run(const daemon_settings *settings, reason *why) {
    const server_limits limits = {settings->request_bytes,
                                  settings->limits.queue_bytes + 2 * settings->request_bytes};
    daemon_state state = {.signals = watch_signals()};
    address where = settings->where;
    device_survey device;
    allow_many_files();
    // Or glibc would raise this as it frees large requests, and then keep their memory.
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
    status outcome = server_open(&where, &settings->tls, &limits, why);
    if (outcome == STATUS_OK)
        outcome = processes_open(&device, &settings->workers, why);
    if (outcome == STATUS_OK) {
        state.own = engine_open(&processes_world, &settings->limits, &device);
        state.calls = server_start(state.own);
        notify(text_format("listening on %s%s; proving on %s",
                           *where.path ? text_format("unix:%s", where.path)
                                       : text_format("%s:%u", where.host, where.port),
                           settings->tls.authority ? " with TLS" : "", device.description.text));
        begin_preloads(&state, settings->preloads);
        serve(&state);
        engine_close(state.own);
    }
    server_close();
    processes_close();
    return state.failure.text[0] ? FAIL(why, STATUS_BAD_INPUT, "%s", state.failure.text) : outcome;
}
