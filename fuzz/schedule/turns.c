#include "schedule/turns.h"

#include <dlfcn.h>
#include <string.h>

#include "base/check.h"
#include "base/digest.h"
#include "engine/random_inputs.h"
#include "engine/target.h"

// After so many turns in which every thread that ran only spun, none is taken to be getting
// anywhere.
enum { SPINS_MAX = 4000 };
// As landmarks_charge counts.
enum { TURN_COST = 8, SWITCH_COST = 100 };

static struct {
    const char *anchor;
    choices rest;
    const turn_source *source;
    bool is_worker[SCHEDULED_MAX];
    turn current;
    turn *spelt; // its copy, or NULL
    size_t points, spins;
    uint32_t position; // points in all turns so far
    branch next_branch;
    bool has_begun, is_over;
} turns;

rng turn_luck;
bool turns_are_guided;

void turns_prepare(const void *anchor) {
    turns.anchor = anchor;
    needs_fresh_process = follows_landmarks = true;
    step_bytes = sizeof(turn);
    pthread_atfork(schedule_prepare, NULL, NULL);
}

static void read_step(void *step, choices *input) {
    _Static_assert(sizeof(turn) == sizeof(branch), "all steps have one size");
    for (size_t i = 0; i < sizeof(turn); i++)
        ((uint8_t *)step)[i] = (uint8_t)choose(input, 256);
}

uint32_t turns_position(void) {
    return turns.position;
}

void turns_note_landmark(landmark_name name, uint32_t position) {
    if (turns.next_branch.position == 0)
        landmark_note(name, position);
}

uint32_t turns_site_number(const void *site) {
    return (uint32_t)((uintptr_t)site - (uintptr_t)turns.anchor);
}

bool thread_can_continue(size_t thread) {
    return schedule_state(thread) == THREAD_READY || schedule_state(thread) == THREAD_SPINNING;
}

bool turns_have_unfinished_work(void) {
    for (size_t thread = 0; thread < schedule_thread_count(); thread++)
        if (turns.is_worker[thread] &&
            (thread_can_continue(thread) || schedule_state(thread) == THREAD_BLOCKED))
            return true;
    return false;
}

static bool pauses(const schedule_point *before) {
    if (!turns.has_begun || turns.is_over)
        return false;
    turns.points++;
    if (!turns.source)
        return turns.points == (size_t)(turns.current.point[0] << 8 | turns.current.point[1]);
    if (++turns.position == turns.next_branch.position) {
        turn_luck = rng_stream(turns.next_branch.seed, 1);
        read_step(&turns.next_branch, &turns.rest);
        turns.source->branch();
    }
    if (!turns.source->pauses(before))
        return false;
    if (turns.spelt) {
        turns.spelt->point[0] = (uint8_t)(turns.points >> 8);
        turns.spelt->point[1] = (uint8_t)turns.points;
    }
    return true;
}

// `assay fuzz` turns FILE+OFFSET into a function and a line.
static void trace_stop(size_t thread, const schedule_point *at) {
    const thread_state state = schedule_state(thread);
    Dl_info object;
    if (!tracing() || !at || !dladdr(at->site, &object))
        return;
    trace("thread %zu %s %s, at %s+%#tx", thread,
          state == THREAD_READY     ? "is paused before"
          : state == THREAD_BLOCKED ? "waits in"
                                    : "spins on",
          at->what, object.dli_fname, (const char *)at->site - (char *)object.dli_fbase - 1);
}

bool turns_read_header(uint8_t header[sizeof(turn)], choices *input) {
    read_step(header, input);
    turns_are_guided = memcmp(header, SECOND_FORMAT, sizeof(turn)) == 0;
    if (turns_are_guided)
        read_step(header, input);
    const bool is_seed = header[0] % 16 != 0;
    turn_luck = rng_stream(digest_bytes(DIGEST_START, header, sizeof(turn)), 0);
    header[0] = 0;
    return is_seed;
}

static bool take_stored(turn *next) {
    while (turns.rest.left > 0) {
        read_step(next, &turns.rest);
        next->thread = (uint8_t)(next->thread % schedule_thread_count());
        if (thread_can_continue(next->thread) || schedule_state(next->thread) == THREAD_RESTING)
            return true;
    }
    return false;
}

static bool take_drawn(turn *next, const schedule_point *stopped_at) {
    *next = (turn){0};
    if (!turns.source->next(next, stopped_at))
        return false;
    turns.spelt = spell(next, sizeof *next);
    return true;
}

// In rotation, since a thread may be spinning for any of the others. Gives 0 if none can go on.
static size_t next_to_continue(size_t last) {
    for (size_t i = 1; i <= schedule_thread_count(); i++)
        if (thread_can_continue((last + i) % schedule_thread_count()))
            return (last + i) % schedule_thread_count();
    return 0;
}

static size_t next_thread(const schedule_point *stopped_at) {
    const size_t last = schedule_running();
    // The resting threads of a real program might never make another call.
    const bool is_unfinished = turns_have_unfinished_work();
    if (is_unfinished && !thread_can_continue(next_to_continue(last))) {
        trace_stop(last, stopped_at);
        fault("deadlock: every thread that is in a call waits for another");
    }
    turns.spins = schedule_state(last) == THREAD_SPINNING ? turns.spins + 1 : 0;
    if (turns.spins > SPINS_MAX && turns.is_over)
        fault("livelock: every thread that is in a call spins or waits");
    // A source might never choose the thread that the others are spinning for.
    if (turns.spins > SPINS_MAX) {
        turns.is_over = true;
        turns.spins = 0;
    }
    turns.has_begun = true;
    landmarks_charge(turns.points + TURN_COST);
    turns.points = 0;
    turns.is_over = turns.is_over || !(turns.source ? take_drawn(&turns.current, stopped_at)
                                                    : take_stored(&turns.current));
    const size_t next = !turns.is_over  ? turns.current.thread
                        : is_unfinished ? next_to_continue(last)
                                        : 0;
    if (next != last) {
        landmarks_charge(SWITCH_COST);
        trace_stop(last, stopped_at);
        trace("thread %zu %s", next, schedule_state(next) == THREAD_RESTING ? "runs" : "goes on");
    }
    return next;
}

void turns_begin(choices rest, const turn_source *source) {
    static const schedule_policy policy = {pauses, next_thread};
    turns.rest = rest;
    turns.source = source;
    if (source)
        read_step(&turns.next_branch, &turns.rest);
    turns.is_worker[0] = true;
    schedule_begin(&policy);
}

void turns_add_worker(void *run(void *)) {
    pthread_t id;
    reason why;
    turns.is_worker[schedule_thread_count()] = true;
    int error = schedule_start(&id, NULL, run, NULL, THREAD_RESTING);
    if (error != 0)
        require_to_start(
            FAIL(&why, STATUS_UNAVAILABLE, "cannot start a thread: %s", strerror(error)), &why);
}

const uint8_t *turns_await_work(void) {
    // A new worker's first turn has begun already.
    static _Thread_local bool has_worked;
    if (has_worked || schedule_running() == 0)
        schedule_rest();
    has_worked = true;
    return turns.is_over ? NULL : turns.current.work;
}
