#include "generate/scenes.h"

#include "base/numbers.h"
#include "schedule/strategies.h"
#include "schedule/windows.h"

enum { SIZES_MAX = 3, OWNED_MAX = SCENE_SLOTS / SCENE_THREADS_MAX, PROBES_MAX = 48 };
enum { MANTISSA_BITS = 12, ALIGNMENT_LOG_MIN = 4, LIVE_BYTES_MAX = 128 << 20 };

// Calls that set the heap up, calls that race, and allocations that bring any damage to light.
typedef enum { STAGE_WARM_UP, STAGE_RACE, STAGE_PROBE, STAGES } stage;

// A run of like calls.
typedef struct {
    work_kind kind;
    size_t left, size;
    size_t owner; // of the blocks that it frees or resizes
    bool oldest_first;
    bool sweeps; // it frees every thread's blocks, and then trims
} phase;

// Its blocks are in its own range of slots, which it uses as a ring.
typedef struct {
    size_t calls_left, oldest, end;
    phase doing;
} actor;

static struct {
    stage now;
    size_t threads, first_actor, started, calls, owned_max, sizes[SIZES_MAX], size_count, largest,
        forks_left;
    unsigned burst_bits, alignment_log;
    uint32_t weights[WORK_KINDS], weight_sum, foreign_odds;
    // In a guided scene, one pause in so many makes some thread turn to this kind of call.
    uint32_t meddling_odds;
    work_kind meddling;
    bool meddlers_sweep, has_resumed;
    size_t spare_calls; // times that a meddler may get more calls
    size_t meddler;     // the thread that runs until its phase is over, or NOBODY
    bool is_at_branch;
    size_t callocs_left; // mallocs that are to be callocs, since a paused thread has just gone on
    actor actors[SCENE_THREADS_MAX];
} scene;

bool slot_is_busy[SCENE_SLOTS];

// A size has twelve bits and a shift.
work work_decode(const uint8_t bytes[WORK_BYTES]) {
    const size_t code = (size_t)bytes[3] << 8 | bytes[4];
    return (work){(work_kind)(bytes[0] % WORK_KINDS),
                  (uint32_t)(bytes[1] << 8 | bytes[2]) % SCENE_SLOTS,
                  code % (1 << MANTISSA_BITS) << min_size(code >> MANTISSA_BITS, 13),
                  ALIGNMENT_LOG_MIN + bytes[0] / WORK_KINDS};
}

static void work_encode(uint8_t bytes[WORK_BYTES], work_kind kind, size_t slot, size_t size) {
    const size_t shift = excess_over(bit_length(size), MANTISSA_BITS),
                 code = shift << MANTISSA_BITS | size >> shift;
    bytes[0] = (uint8_t)(kind + WORK_KINDS * (kind == WORK_MEMALIGN ? scene.alignment_log : 0));
    bytes[1] = (uint8_t)(slot >> 8);
    bytes[2] = (uint8_t)slot;
    bytes[3] = (uint8_t)(code >> 8);
    bytes[4] = (uint8_t)code;
}

static bool has_work(size_t thread) {
    return thread < SCENE_THREADS_MAX && scene.actors[thread].calls_left > 0;
}

static size_t owned_by(size_t thread) {
    return scene.actors[thread].end - scene.actors[thread].oldest;
}

// Any thread that has blocks, even one that has exited.
static size_t draw_owner(size_t thread) {
    size_t owner = one_in(scene.foreign_odds) ? draw(scene.started) : thread;
    for (size_t tried = 0; tried < scene.started && owned_by(owner) == 0; tried++)
        owner = (owner + 1) % scene.started;
    return owner;
}

static work_kind draw_kind(void) {
    if (scene.now == STAGE_PROBE && turns_are_guided && one_in(4))
        return one_in(2) ? WORK_TRIM : WORK_FREE;
    if (scene.now == STAGE_PROBE)
        return scene.weights[WORK_CALLOC] > 0 || one_in(4) ? WORK_CALLOC : WORK_MALLOC;
    work_kind kind = WORK_NOTHING;
    for (uint32_t luck = draw(scene.weight_sum); luck >= scene.weights[kind]; kind++)
        luck -= scene.weights[kind];
    return kind;
}

static phase draw_phase(size_t thread, work_kind kind) {
    return (phase){kind, kind < WORK_TRIM ? draw_scaled(scene.burst_bits) : 1,
                   scene.sizes[draw(scene.size_count)], draw_owner(thread), draw(2)};
}

static size_t slot_of(size_t owner, size_t place) {
    return owner * OWNED_MAX + place % OWNED_MAX;
}

static bool add_block(uint8_t *out, size_t thread, const phase *doing) {
    actor *own = &scene.actors[thread];
    const size_t slot = slot_of(thread, own->end),
                 most = scene.owned_max + (scene.now == STAGE_PROBE ? PROBES_MAX : 0);
    if (owned_by(thread) >= most || slot_is_busy[slot])
        return false;
    own->end++;
    windows_setting = 2 * (bit_length(doing->size >> 7) / 3);
    const bool clears = doing->kind == WORK_MALLOC && scene.callocs_left > 0;
    scene.callocs_left -= clears;
    work_encode(out, clears ? WORK_CALLOC : doing->kind, slot, doing->size);
    return true;
}

static bool use_block(uint8_t *out, const phase *doing) {
    actor *owner = &scene.actors[doing->owner];
    const size_t slot = slot_of(doing->owner, doing->oldest_first ? owner->oldest : owner->end - 1);
    if (owned_by(doing->owner) == 0 || slot_is_busy[slot])
        return false;
    if (doing->kind == WORK_FREE) {
        owner->oldest += doing->oldest_first;
        owner->end -= !doing->oldest_first;
        work_encode(out, WORK_FREE, slot, 0);
    } else {
        work_encode(out, WORK_REALLOC, slot, scene.sizes[draw(scene.size_count)] << draw(3) >> 1);
    }
    return true;
}

// Another thread starts, with the calls that this one had left.
static bool replace_thread(uint8_t *out, size_t thread) {
    if (thread == 0 || scene.started == scene.threads)
        return false;
    // A newcomer might take over what the other left behind, and mend it.
    const bool stays_idle = turns_are_guided && one_in(4);
    scene.actors[scene.started++].calls_left = stays_idle ? 0 : scene.actors[thread].calls_left + 1;
    scene.actors[thread].calls_left = 0;
    work_encode(out, WORK_EXIT, 0, 0);
    return true;
}

static bool try_phase(uint8_t *out, size_t thread, const phase *doing) {
    switch (doing->kind) {
    case WORK_FREE:
    case WORK_REALLOC:
        return use_block(out, doing);
    case WORK_EXIT:
        return replace_thread(out, thread);
    case WORK_FORK:
        if (scene.forks_left == 0 || scene.now != STAGE_RACE)
            return false;
        scene.forks_left--;
        work_encode(out, WORK_FORK, 0, doing->size);
        return true;
    case WORK_TRIM:
    case WORK_WAIT:
        work_encode(out, doing->kind, 0, doing->kind == WORK_WAIT ? 16 << 2 * draw(7) : 0);
        return true;
    default:
        return add_block(out, thread, doing);
    }
}

static bool touches_all(const phase *doing) {
    return doing->kind == WORK_CALLOC || doing->kind == WORK_REALLOC;
}

// In calls, so that scenes of large blocks do not take most of the time.
static size_t extra_cost(const phase *doing) {
    return doing->kind >= WORK_TRIM ? 0
           : touches_all(doing)     ? doing->size >> 13
                                    : min_size(doing->size >> 15, 4);
}

// Most of it is page faults.
static void charge_for(const phase *doing) {
    enum { CALL_COST = 10, FORK_COST = 40000, BYTES_A_POINT = 64, ENDS_BYTES = 8192 };
    landmarks_charge(
        doing->kind == WORK_FORK ? FORK_COST
        : doing->kind >= WORK_TRIM
            ? CALL_COST
            : CALL_COST + (touches_all(doing) ? doing->size : min_size(doing->size, ENDS_BYTES)) /
                              BYTES_A_POINT);
}

// Memory goes back to the kernel only when all the blocks near it are free.
static bool sweep_on(uint8_t *out, phase *doing) {
    for (doing->owner = 0; doing->owner < scene.started; doing->owner++)
        for (int end = 0; end < 2; end++, doing->oldest_first = !doing->oldest_first)
            if (use_block(out, doing))
                return true;
    windows_setting |= 1;
    *doing = (phase){WORK_TRIM, 1 + draw(2) * draw(3)};
    return false;
}

static void draw_work(uint8_t *out, size_t thread) {
    enum { TRIES_MAX = 8 };
    actor *own = &scene.actors[thread];
    if (own->doing.sweeps && own->doing.left > 0 && sweep_on(out, &own->doing)) {
        charge_for(&own->doing);
        return;
    }
    own->calls_left--;
    for (int tries = 0; tries < TRIES_MAX; tries++) {
        if (own->doing.left == 0)
            own->doing = draw_phase(thread, draw_kind());
        own->doing.left--;
        if (try_phase(out, thread, &own->doing)) {
            own->calls_left = excess_over(own->calls_left, extra_cost(&own->doing));
            charge_for(&own->doing);
            return;
        }
        own->doing.left = 0;
    }
}

static void begin_stage(stage next) {
    enum { POINTS_A_CALL_MIN = 8 };
    // More calls may also mend what an audit would have found.
    const bool probes = !turns_are_guided || !one_in(3);
    const size_t calls = next == STAGE_RACE    ? scene.calls
                         : next == STAGE_PROBE ? min_size(scene.calls, PROBES_MAX) * probes
                                               : draw(2) * draw(scene.calls);
    size_t active = 0;
    scene.now = next;
    scene.meddler = NOBODY;
    for (size_t thread = scene.first_actor; thread < scene.started; thread++) {
        const bool is_alive = next == STAGE_WARM_UP || schedule_state(thread) == THREAD_RESTING;
        scene.actors[thread].calls_left = is_alive ? calls : 0;
        scene.actors[thread].doing.left = 0;
        active += is_alive;
    }
    strategy_begin(next != STAGE_RACE ? STRATEGY_WHOLE_CALLS
                   : draw(8) == 0     ? STRATEGY_PCT
                   : turns_are_guided ? STRATEGY_WINDOWS
                                      : STRATEGY_CONFLICTS,
                   has_work, active * calls * POINTS_A_CALL_MIN << draw(4));
}

// Short bursts that hand the same few blocks round, in ever new orders.
static void begin_long_run(void) {
    enum { CALLS = 96 };
    scene.burst_bits = 2 + draw(4);
    for (size_t thread = scene.first_actor; thread < scene.started; thread++)
        scene.actors[thread].calls_left = CALLS;
}

// Or NOBODY.
static size_t draw_resting_thread(void) {
    size_t chosen = NOBODY;
    for (size_t thread = 0, seen = 0; thread < scene.started; thread++)
        if (schedule_state(thread) == THREAD_RESTING && one_in((uint32_t)++seen))
            chosen = thread;
    return chosen;
}

static void meddle(void) {
    scene.meddler = NOBODY;
    const size_t thread = one_in(scene.meddling_odds) ? draw_resting_thread() : NOBODY;
    if (thread == NOBODY)
        return;
    actor *own = &scene.actors[thread];
    if (scene.spare_calls > 0 && own->calls_left < 4) {
        scene.spare_calls--;
        own->calls_left = 4;
    }
    own->doing = draw_phase(thread, scene.meddlers_sweep ? WORK_FREE : scene.meddling);
    own->doing.sweeps = scene.meddlers_sweep;
    if (scene.now == STAGE_RACE && (scene.meddlers_sweep || one_in(2)))
        scene.meddler = thread;
}

static bool next_turn(turn *drawn, const schedule_point *stopped_at) {
    // So that the rarer kinds of call also fall within a pause.
    if (stopped_at && draw(4) == 0)
        scene.actors[draw(scene.started)].doing.left = 0;
    if (stopped_at && scene.is_at_branch && strategy_wants_long_run())
        begin_long_run();
    scene.is_at_branch = false;
    // Also once a paused call has ended, if another is still paused.
    if (turns_are_guided && (stopped_at ? one_in(2) || !strategy_has_partner()
                                        : scene.has_resumed && turns_have_unfinished_work()))
        meddle();
    if (scene.meddler != NOBODY && scene.actors[scene.meddler].doing.left > 0 &&
        schedule_state(scene.meddler) == THREAD_RESTING && has_work(scene.meddler))
        strategy_prefer(scene.meddler);
    else
        scene.meddler = NOBODY;
    while (!strategy_next(&drawn->thread, stopped_at)) {
        if (scene.now + 1 == STAGES || turns_have_unfinished_work())
            return false;
        begin_stage(scene.now + 1);
    }
    scene.has_resumed = schedule_state(drawn->thread) != THREAD_RESTING;
    scene.meddler = scene.has_resumed ? NOBODY : scene.meddler;
    if (!scene.has_resumed)
        draw_work(drawn->work, drawn->thread);
    else if (turns_are_guided && scene.sizes[0] < 1 << 19 && one_in(3))
        scene.callocs_left = 2;
    return true;
}

static void draw_sizes(void) {
    scene.size_count = draw(2) ? 1 : 1 + draw(SIZES_MAX);
    for (size_t i = 0; i < scene.size_count; i++) {
        const size_t least = (size_t)8 << (draw(2) ? draw(13) : draw(20));
        scene.sizes[i] = least + draw(4) * draw(least / 3);
        scene.largest = max_size(scene.largest, scene.sizes[i]);
    }
    scene.owned_max = min_size(OWNED_MAX - PROBES_MAX, LIVE_BYTES_MAX / 4 / scene.largest);
    scene.owned_max = max_size(scene.owned_max >> draw(2) * draw(9), 2);
}

static void draw_weights(void) {
    // How seldom a scene has each kind of call.
    static const uint32_t odds[WORK_KINDS] = {
        [WORK_CALLOC] = 4, [WORK_REALLOC] = 5, [WORK_MEMALIGN] = 8, [WORK_TRIM] = 3,
        [WORK_WAIT] = 6,   [WORK_EXIT] = 2,    [WORK_FORK] = 12};
    scene.weight_sum = 0;
    scene.weights[WORK_MALLOC] = scene.weights[WORK_FREE] = 16;
    for (size_t kind = 0; kind < WORK_KINDS; kind++) {
        if (odds[kind] > 0)
            scene.weights[kind] = one_in(odds[kind]) ? 1U << draw(5) : 0;
        // It takes malloc's paths, and shows more.
        if (kind == WORK_CALLOC && turns_are_guided && one_in(3))
            scene.weights[kind] = scene.weights[WORK_MALLOC];
        scene.weight_sum += scene.weights[kind];
    }
}

// Another class that shares a page, or a block that only just fits in a kept one. No size grows
// much past the largest, for which `owned_max` was chosen.
static void vary_sizes(void) {
    const size_t old = scene.sizes[draw(scene.size_count)],
                 size = one_in(4) ? draw_scaled(15) : old * (2 + draw(7)) / 4,
                 place = min_size(draw(scene.size_count + 1), SIZES_MAX - 1);
    scene.sizes[place] = max_size(min_size(size, max_size(2 * scene.largest, 1 << 15)), 8);
    scene.size_count = max_size(scene.size_count, place + 1);
}

static void draw_meddling(void) {
    static const work_kind kinds[] = {WORK_MALLOC,  WORK_MALLOC,   WORK_FREE, WORK_FREE,
                                      WORK_REALLOC, WORK_REALLOC,  WORK_TRIM, WORK_TRIM,
                                      WORK_TRIM,    WORK_TRIM,     WORK_EXIT, WORK_EXIT,
                                      WORK_EXIT,    WORK_MEMALIGN, WORK_WAIT, WORK_FORK};
    scene.meddling = kinds[draw(COUNT_OF(kinds))];
    scene.meddlers_sweep = one_in(5);
    scene.spare_calls = 4;
    scene.meddling_odds = 1U << 2 * draw(3);
}

// So that the place of a branch is reached again.
static void favour(work_kind kind) {
    const uint32_t more = kind == WORK_FORK ? 0 : 8;
    scene.weights[kind] += more;
    scene.weight_sum += more;
}

static void change_course(void) {
    enum { MORE_CALLS_BITS = 6 };
    if (one_in(turns_are_guided ? 2 : 4))
        draw_weights();
    // The allocator may have threads of its own.
    if (turns_are_guided && one_in(2) && schedule_running() < scene.started)
        favour(scene.actors[schedule_running()].doing.kind);
    if (turns_are_guided)
        draw_meddling();
    if (turns_are_guided && one_in(3))
        vary_sizes();
    scene.burst_bits = 1 + draw(bit_length(scene.calls) - 1);
    for (size_t thread = scene.first_actor; thread < scene.started; thread++) {
        actor *own = &scene.actors[thread];
        // Any kind of call may be the one that matters, however seldom the scene has it.
        if (one_in(2))
            own->doing = draw_phase(thread, WORK_MALLOC + draw(WORK_EXIT));
        own->calls_left = draw_scaled(MORE_CALLS_BITS) + (one_in(4) ? own->calls_left : 0);
    }
    scene.is_at_branch = true;
    strategy_branch();
}

const turn_source scene_turns = {next_turn, strategy_pauses, change_course};

size_t scene_begin(void) {
    if (turns_are_guided)
        draw_meddling();
    draw_sizes();
    if (turns_are_guided && one_in(3))
        vary_sizes();
    draw_weights();
    scene.calls = 4 * draw_scaled(6 + draw(3)) + draw(4);
    scene.burst_bits = 1 + draw(bit_length(scene.calls) - 1);
    scene.foreign_odds = 1U << draw(3);
    scene.alignment_log = draw(WORK_KINDS);
    scene.forks_left = 3;
    // Thread 0 cannot exit, so it stays out of some scenes in which threads do.
    scene.first_actor = scene.weights[WORK_EXIT] > 0 ? draw(2) : 0;
    scene.started = scene.first_actor + 2 + draw(2) * draw(3);
    scene.threads = scene.weights[WORK_EXIT] == 0
                        ? scene.started
                        : scene.started + 1 + draw(SCENE_THREADS_MAX - scene.started);
    begin_stage(STAGE_WARM_UP);
    return scene.threads;
}
