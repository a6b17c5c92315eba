#include "schedule/strategies.h"

#include "base/numbers.h"
#include "schedule/windows.h"

enum { CHANGES_MAX = 3, FOOTPRINT = 8, LONG_WAIT = 96, SITES = 1 << 11 };

static struct {
    strategy_kind kind;
    bool (*has_work)(size_t thread);
} strategy;

static bool can_run(size_t thread) {
    return thread_can_continue(thread) ||
           (schedule_state(thread) == THREAD_RESTING && strategy.has_work(thread));
}

static struct {
    uint64_t salt;
    size_t points, changes[CHANGES_MAX];
    int64_t lowered[SCHEDULED_MAX], lowest; // 0 until a thread's priority has been lowered
} pct;

static int64_t priority(size_t thread) {
    return pct.lowered[thread] ? pct.lowered[thread] : (int64_t)(rng_mix(pct.salt + thread) >> 1);
}

static size_t highest_thread(void) {
    size_t best = NOBODY;
    for (size_t thread = 0; thread < schedule_thread_count(); thread++)
        if (can_run(thread) && (best == NOBODY || priority(thread) > priority(best)))
            best = thread;
    return best;
}

static void pct_begin(size_t points) {
    pct = (__typeof__(pct)){rng_next(&turn_luck)};
    for (size_t i = draw(CHANGES_MAX); i < CHANGES_MAX; i++)
        pct.changes[i] = 1 + draw((uint32_t)points);
}

static bool pct_pauses(void) {
    pct.points++;
    for (size_t i = 0; i < CHANGES_MAX; i++)
        if (pct.changes[i] == pct.points)
            pct.lowered[schedule_running()] = --pct.lowest;
    return highest_thread() != schedule_running();
}

static size_t pct_next(void) {
    if (schedule_state(schedule_running()) == THREAD_SPINNING)
        pct.lowered[schedule_running()] = --pct.lowest;
    return highest_thread();
}

typedef struct {
    uintptr_t words[FOOTPRINT]; // the last that it used, with the one that it is about to
    bool only_read[FOOTPRINT];
    size_t touched;
    size_t resumes_at; // the turn at which it goes on, if it is paused
} footprint;

static struct {
    uint32_t odds, patience_bits, stay_odds, return_odds, revisit_shift;
    size_t turns;
    const char *first_site;
    uint16_t visits[SITES];
    footprint threads[SCHEDULED_MAX];
    uint8_t paused[SCHEDULED_MAX];
    size_t paused_count;
    size_t met;      // the paused thread whose footprint this turn has touched, or NOBODY
    unsigned near;   // points for which that is still recent
    unsigned pauses; // that may still come while any thread is paused
    bool is_at_branch;
} conflicts;

// That strategy also uses the state above, and chooses the next thread in the same way.
static struct {
    uint32_t first_odds, second_odds;
    // Whether a window is left alone for long, in the hope that a word gets its old value back.
    bool awaits_return;
    size_t preferred;               // the resting thread that has the next turn, or NOBODY
    uint32_t focus[2];              // the places of the last branch's first and second pauses
    uint32_t places[SCHEDULED_MAX]; // of each thread's last point
} windows;

static void draw_habits(void) {
    conflicts.odds = 8U << draw(5);
    conflicts.revisit_shift = 2 * draw(4);
    conflicts.patience_bits = 2 + draw(8);
    conflicts.stay_odds = 1U << draw(7);
    conflicts.return_odds = 2U << draw(4);
    if (strategy.kind != STRATEGY_WINDOWS)
        return;
    conflicts.patience_bits = 2 + draw(6);
    windows.first_odds = 2U << draw(5);
    windows.second_odds = 2U << draw(4);
    windows.awaits_return = one_in(6);
}

static void hold(size_t thread) {
    conflicts.threads[thread].resumes_at = conflicts.turns + draw_scaled(conflicts.patience_bits) +
                                           (windows.awaits_return ? LONG_WAIT : 0);
}

void strategy_branch(void) {
    draw_habits();
    for (size_t i = 0; i < conflicts.paused_count; i++)
        hold(conflicts.paused[i]);
    conflicts.pauses = draw(2);
    conflicts.is_at_branch = true;
}

static size_t paused_user_of(uintptr_t word, bool only_reads) {
    for (size_t i = 0; i < conflicts.paused_count; i++) {
        const footprint *other = &conflicts.threads[conflicts.paused[i]];
        for (size_t j = 0; j < min_size(other->touched, FOOTPRINT); j++)
            if (other->words[j] == word && !(only_reads && other->only_read[j]))
                return conflicts.paused[i];
    }
    return NOBODY;
}

// Sites are counted by their distance from the first, which does not change from run to run.
static bool is_rare_site(const schedule_point *at) {
    conflicts.first_site = conflicts.first_site ? conflicts.first_site : at->site;
    uint16_t *visits =
        &conflicts.visits[rng_mix((uintptr_t)at->site - (uintptr_t)conflicts.first_site) % SITES];
    const uint32_t odds = conflicts.odds * (1U + (*visits >> conflicts.revisit_shift));
    *visits = (uint16_t)min_size(*visits + 1U, UINT16_MAX);
    return one_in(odds >> (at->synchronises || conflicts.met != NOBODY ? 2 : 0));
}

static bool wants_pause(const schedule_point *before) {
    enum { NEAR_ODDS = 16 };
    const bool is_rare = is_rare_site(before), is_near = conflicts.near > 0;
    conflicts.near -= is_near;
    if (conflicts.is_at_branch) {
        conflicts.is_at_branch = false;
        return !one_in(conflicts.paused_count == 0 ? 8 : 2);
    }
    if (conflicts.paused_count == 0) {
        conflicts.pauses = is_rare ? draw(2) * (1 + draw(3)) : 0;
        return is_rare;
    }
    if (conflicts.pauses == 0 || !(is_rare || (is_near && one_in(NEAR_ODDS - conflicts.near))))
        return false;
    conflicts.pauses--;
    return true;
}

static bool conflicts_pauses(const schedule_point *before) {
    enum { NEAR_POINTS = 8 };
    footprint *own = &conflicts.threads[schedule_running()];
    const uintptr_t word = (uintptr_t)before->address / sizeof word;
    own->only_read[own->touched % FOOTPRINT] = before->only_reads;
    own->words[own->touched++ % FOOTPRINT] = word;
    const size_t met = word == 0 ? NOBODY : paused_user_of(word, before->only_reads);
    if (met != NOBODY) {
        conflicts.met = met;
        conflicts.near = NEAR_POINTS;
    }
    return wants_pause(before);
}

// A process costs as much as hundreds of calls, so a run tries its branch's pauses again and again.
static bool windows_pause_at_branch(const point_view *view) {
    const bool is_second = conflicts.paused_count > 0;
    conflicts.is_at_branch = false;
    windows.focus[0] = is_second ? windows.places[conflicts.paused[0]] : view->place;
    windows.focus[1] = is_second ? view->place : 0;
    // Other windows would be in the way.
    windows.first_odds *= one_in(3) ? 1 : 32;
    windows.awaits_return |= view->is_update && !is_second && one_in(2);
    return is_second ? !windows.awaits_return && !one_in(4) : !one_in(8);
}

static bool windows_pauses(const schedule_point *before) {
    enum { OPEN_MAX = 3, UNRELATED_ODDS = 8 };
    const point_view view = windows_observe(before);
    const size_t open = conflicts.paused_count;
    windows.places[schedule_running()] = view.place;
    conflicts.met = windows.awaits_return ? NOBODY : view.partner;
    if (conflicts.is_at_branch)
        return windows_pause_at_branch(&view);
    if (open >= (windows.awaits_return ? 1 : OPEN_MAX))
        return false;
    if (open < COUNT_OF(windows.focus) && view.place == windows.focus[open])
        return one_in(2);
    uint16_t *visits = &conflicts.visits[view.place % SITES];
    const uint32_t boredom = 1U + (*visits >> conflicts.revisit_shift);
    *visits = (uint16_t)min_size(*visits + 1U, UINT16_MAX);
    return one_in(view.dullness ? windows.second_odds * view.dullness * bit_length(boredom)
                                : windows.first_odds * view.first_dullness * boredom *
                                      (open ? UNRELATED_ODDS : 1));
}

static bool is_held(size_t thread) {
    return schedule_state(thread) == THREAD_READY &&
           conflicts.threads[thread].resumes_at > conflicts.turns;
}

// Preferring a thread that is not being held, and then one that is not spinning.
static size_t draw_thread(size_t last) {
    size_t best = NOBODY;
    uint64_t best_score = 0;
    for (size_t thread = 0; thread < schedule_thread_count(); thread++) {
        const bool spins = schedule_state(thread) == THREAD_SPINNING;
        const uint64_t rank = spins             ? (thread != last && one_in(4) ? 3 : 1)
                              : is_held(thread) ? 2
                                                : 3,
                       score = rank << 32 | (uint32_t)rng_next(&turn_luck);
        if (can_run(thread) && score > best_score) {
            best = thread;
            best_score = score;
        }
    }
    return best;
}

static size_t conflicts_choose(size_t last) {
    const thread_state state = schedule_state(last);
    if (conflicts.met != NOBODY && can_run(conflicts.met) &&
        (state == THREAD_READY ? !one_in(4) : one_in(conflicts.return_odds)))
        return conflicts.met;
    for (size_t i = 0; i < conflicts.paused_count; i++)
        if (!is_held(conflicts.paused[i]) && can_run(conflicts.paused[i]))
            return conflicts.paused[i];
    return state == THREAD_RESTING && can_run(last) && !one_in(conflicts.stay_odds)
               ? last
               : draw_thread(last);
}

static size_t conflicts_next(const schedule_point *stopped_at) {
    const size_t last = schedule_running();
    footprint *own = &conflicts.threads[last];
    const size_t preferred = windows.preferred;
    windows.preferred = NOBODY;
    conflicts.turns += preferred == NOBODY;
    if (!stopped_at)
        own->touched = 0;
    if (schedule_state(last) == THREAD_READY) {
        hold(last);
        conflicts.paused[conflicts.paused_count++] = (uint8_t)last;
    }
    const size_t restored =
                     strategy.kind == STRATEGY_WINDOWS ? windows_end_turn(stopped_at) : NOBODY,
                 next = preferred != NOBODY                ? preferred
                        : restored != NOBODY && !one_in(4) ? restored
                                                           : conflicts_choose(last);
    windows_begin_turn(next);
    for (size_t i = 0; i < conflicts.paused_count; i++)
        if (conflicts.paused[i] == next)
            conflicts.paused[i] = conflicts.paused[--conflicts.paused_count];
    conflicts.met = NOBODY;
    conflicts.near = 0;
    return next;
}

void strategy_begin(strategy_kind kind, bool has_work(size_t thread), size_t points) {
    strategy = (__typeof__(strategy)){kind, has_work};
    pct_begin(points);
    draw_habits();
    conflicts.met = windows.preferred = NOBODY;
}

bool strategy_has_partner(void) {
    return conflicts.met != NOBODY;
}

void strategy_prefer(size_t thread) {
    windows.preferred = thread;
}

bool strategy_wants_long_run(void) {
    return windows.awaits_return;
}

bool strategy_pauses(const schedule_point *before) {
    return strategy.kind == STRATEGY_WINDOWS ? windows_pauses(before)
           : strategy.kind == STRATEGY_PCT
               ? pct_pauses()
               : strategy.kind == STRATEGY_CONFLICTS && conflicts_pauses(before);
}

bool strategy_next(uint8_t *thread, const schedule_point *stopped_at) {
    bool is_needed = turns_have_unfinished_work();
    for (size_t i = 0; i < schedule_thread_count() && !is_needed; i++)
        is_needed = schedule_state(i) == THREAD_RESTING && strategy.has_work(i);
    const size_t next = !is_needed                      ? NOBODY
                        : strategy.kind == STRATEGY_PCT ? pct_next()
                                                        : conflicts_next(stopped_at);
    *thread = (uint8_t)next;
    return next != NOBODY;
}
