#include "schedule/windows.h"

#include "base/numbers.h"
#include "schedule/hooks.h"

enum { FOOTPRINT = 32, OPEN_MAX = 8, NEAR_POINTS = 6, SUSPECT_CALLS = 4, ZEROS_KEPT = 3 };
enum { GRANULES = 1024, GRANULE_BYTES = 16 };
// Without a data race, a pause only matters at an operation that synchronises, or just after one.
enum { DULL_AFTER_BOUNDARY = 2, DULL_PLAIN = 12, DULL_IF_NOT_STALE = 6, DULL_IN_LATER_CALL = 2 };

typedef struct {
    uintptr_t start;
    uint64_t value; // that it read
    uint32_t site, callers, position;
    uint8_t bytes; // 0 for a call, such as a lock's
    bool synchronises, only_reads;
} memory_access;

typedef struct {
    size_t count;      // of accesses in this call, with the one that it is about to make
    size_t published;  // how many of those came before its last store or call that synchronises
    uint32_t zeros;    // a bit for each of its last reads, set if that gave 0
    uint32_t trail[2]; // the sites of its last two points that synchronised
    uint32_t dullness;
    bool repeats;     // whether its next access is an atomic one, to a word that it has just used
    uint32_t updated; // if it read that word then and writes it now, the read's bit; else 0
    // Of its last window.
    uint32_t pause_site, pause_dullness;
    uint32_t stale, was_stale; // a bit for each of `recent`; now, and when the last call ended
    uint32_t cause;            // the sites of the last read that was overwritten, and of the write
    bool clobbers;             // whether another thread has written what it is about to write
    size_t suspect_calls;      // that may still act on what it read before the window
    uint64_t granules[GRANULES / 64]; // a Bloom filter of `recent`, which only saves time
    memory_access recent[FOOTPRINT];
} footprint;
_Static_assert(FOOTPRINT <= 32, "each access has a bit");

static struct {
    uint8_t open[OPEN_MAX];
    size_t open_count;
    footprint *met;   // the window that the running call last conflicted with, or NULL
    size_t since_met; // points
    bool has_written; // whether the last point was about to overwrite what a window has read
    footprint threads[SCHEDULED_MAX];
} all;

uint32_t windows_setting;

static memory_access *latest(footprint *of) {
    return &of->recent[(of->count - 1) % FOOTPRINT];
}

static uint32_t combine(uint32_t first, uint32_t second) {
    return (uint32_t)(((uint64_t)first << 32 | second) * 0x9e3779b97f4a7c15 >> 32);
}

// Only for memory that the running thread is about to use or has just used, which must be mapped.
static uint64_t value_at(const memory_access *at) {
    const void *start = (const void *)at->start;
    uint64_t value = *(const uint8_t *)start;
    if (at->bytes >= 8)
        memcpy(&value, start, 8);
    else if (at->bytes >= 4)
        memcpy(&value, start, 4);
    else if (at->bytes >= 2)
        memcpy(&value, start, 2);
    return value;
}

static bool conflict(const memory_access *one, const memory_access *other) {
    return one->start < other->start + max_size(other->bytes, 1) &&
           other->start < one->start + max_size(one->bytes, 1) &&
           !(one->only_reads && other->only_reads);
}

static size_t granule_of(uintptr_t address) {
    return address / GRANULE_BYTES % GRANULES;
}

static bool may_conflict(const footprint *window, const memory_access *now) {
    const size_t granule = granule_of(now->start);
    return window->granules[granule / 64] >> granule % 64 & 1;
}

// With every place at which an access that overlaps one of them could start.
static void fill_filter(footprint *window) {
    memset(window->granules, 0, sizeof window->granules);
    for (const memory_access *one = window->recent;
         one < window->recent + min_size(window->count, FOOTPRINT); one++) {
        for (size_t i = 0; i < 3; i++) {
            const size_t granule = granule_of(one->start + i * GRANULE_BYTES - GRANULE_BYTES);
            window->granules[granule / 64] |= UINT64_C(1) << granule % 64;
        }
    }
}

static void see_last_write(footprint *writer) {
    for (size_t i = 0; all.has_written && i < all.open_count; i++) {
        footprint *other = &all.threads[all.open[i]];
        for (size_t j = max_size(other->published, excess_over(other->count, FOOTPRINT));
             j < other->count; j++) {
            const memory_access *read = &other->recent[j % FOOTPRINT];
            const uint32_t bit = 1U << j % FOOTPRINT;
            if (read->only_reads && read->bytes && conflict(read, latest(writer)))
                other->stale = (other->stale & ~bit) | (value_at(read) != read->value ? bit : 0);
        }
    }
    all.has_written = false;
}

static void note_near_miss(const memory_access *at, uint32_t other_site, uint32_t variant) {
    turns_note_landmark((landmark_name){NEAR_MISSES,
                                        combine(at->site, other_site),
                                        combine(at->callers + windows_setting, variant),
                                        1,
                                        {at->site, other_site}},
                        at->position);
}

static void compare_with(footprint *other, const memory_access *now) {
    for (size_t i = excess_over(other->count, FOOTPRINT); i < other->count; i++) {
        const memory_access *earlier = &other->recent[i % FOOTPRINT];
        if (!conflict(earlier, now))
            continue;
        all.met = other;
        all.since_met = 0;
        if (i < other->published || !now->bytes || !earlier->bytes)
            continue;
        all.has_written |= earlier->only_reads;
        const bool is_clobbered = i + 1 == other->count && !earlier->only_reads && !now->only_reads;
        other->clobbers |= is_clobbered;
        if (earlier->only_reads || (is_clobbered && !other->stale))
            other->cause = combine(earlier->site, now->site);
        // A data race. Either side of it is worth a pause.
        if (!earlier->synchronises || !now->synchronises) {
            note_near_miss(earlier, now->site, now->callers);
            note_near_miss(now, earlier->site, earlier->callers);
        }
    }
}

static void consider_second_pause(point_view *view, footprint *own, footprint *window,
                                  uint32_t dullness) {
    const memory_access *now = latest(own);
    const bool is_near = window == all.met && all.since_met < NEAR_POINTS;
    dullness *= is_near && own->dullness == DULL_PLAIN ? DULL_PLAIN / 4 : own->dullness;
    if (view->dullness == 0 || dullness < view->dullness) {
        view->dullness = dullness;
        view->partner = window == own ? view->partner : (size_t)(window - all.threads);
    }
    if (own->dullness == DULL_PLAIN && !is_near)
        return;
    // A call that has not met the window is much the same whatever that is.
    const bool is_related =
        window == all.met || (window == own && own->suspect_calls == SUSPECT_CALLS);
    const uint32_t cause = !is_related ? 0 : window->stale ? window->cause : window->pause_site;
    turns_note_landmark(
        (landmark_name){SECOND_PAUSES,
                        combine(cause + (window == own), now->site),
                        combine(window->pause_site, now->callers + windows_setting % 2),
                        dullness * window->pause_dullness,
                        {window->pause_site, now->site}},
        now->position);
}

// Without a stale read, the best place is just before an access that conflicts.
static uint32_t dullness_for(const footprint *own, const footprint *window) {
    if (window->stale)
        return window == all.met ? 1 : DULL_IN_LATER_CALL;
    if (window->clobbers && all.since_met < NEAR_POINTS)
        return 1;
    return all.since_met > 0 ? DULL_IF_NOT_STALE : own->repeats ? 1 : DULL_IF_NOT_STALE / 2;
}

// A pause at one place may matter after one path to it, and not after another.
static uint32_t circumstances(const footprint *own) {
    return combine(own->trail[0], own->trail[1]) +
           (windows_setting << ZEROS_KEPT | own->zeros % (1 << ZEROS_KEPT));
}

static point_view view_of(footprint *own) {
    const memory_access *now = latest(own);
    point_view view = {combine(now->site, now->callers), 0, own->dullness, NOBODY,
                       own->updated != 0};
    if (all.open_count == 0)
        turns_note_landmark((landmark_name){FIRST_PAUSES,
                                            view.place,
                                            circumstances(own),
                                            own->dullness * (view.is_update ? 1 : 3),
                                            {now->site, now->site}},
                            now->position);
    for (size_t i = 0; i < all.open_count; i++) {
        footprint *other = &all.threads[all.open[i]];
        if (other->stale || other == all.met)
            consider_second_pause(&view, own, other, dullness_for(own, other));
    }
    if (own->suspect_calls > 0)
        consider_second_pause(&view, own, own,
                              own->suspect_calls == SUSPECT_CALLS ? 2 : 4 * DULL_IN_LATER_CALL);
    return view;
}

static void find_repeat(footprint *own) {
    const memory_access *now = latest(own);
    own->repeats = false;
    own->updated = 0;
    if (!now->synchronises || !now->bytes)
        return;
    for (size_t i = excess_over(own->count, NEAR_POINTS); i + 1 < own->count; i++) {
        if (own->recent[i % FOOTPRINT].start == now->start) {
            own->repeats = true;
            own->updated =
                own->recent[i % FOOTPRINT].only_reads && !now->only_reads ? 1U << i % FOOTPRINT : 0;
        }
    }
}

point_view windows_observe(const schedule_point *before) {
    footprint *own = &all.threads[schedule_running()];
    see_last_write(own);
    const bool follows_boundary = own->count > 0 && latest(own)->synchronises;
    if (follows_boundary) {
        own->trail[1] = own->trail[0];
        own->trail[0] = latest(own)->site;
    }
    if (follows_boundary && !latest(own)->only_reads)
        own->published = own->count;
    own->count++;
    memory_access *now = latest(own);
    *now = (memory_access){(uintptr_t)before->address,
                           0,
                           turns_site_number(before->site),
                           hooks_callers(),
                           turns_position(),
                           before->bytes,
                           before->synchronises,
                           before->only_reads};
    own->dullness = now->synchronises ? 1 : follows_boundary ? DULL_AFTER_BOUNDARY : DULL_PLAIN;
    if (now->only_reads && now->bytes) {
        now->value = value_at(now);
        own->zeros = own->zeros << 1 | (now->value == 0);
    }
    find_repeat(own);
    all.since_met++;
    for (size_t i = 0; i < all.open_count && now->start; i++)
        if (may_conflict(&all.threads[all.open[i]], now))
            compare_with(&all.threads[all.open[i]], now);
    return view_of(own);
}

static void open_window(size_t thread) {
    footprint *own = &all.threads[thread];
    own->pause_site = latest(own)->site;
    own->pause_dullness = (uint32_t)min_size(own->dullness, DULL_PLAIN / 4);
    own->stale = own->was_stale = 0;
    own->clobbers = false;
    fill_filter(own);
    all.open[all.open_count++] = (uint8_t)thread;
}

static size_t restored_thread(void) {
    size_t restored = NOBODY;
    for (size_t i = 0; i < all.open_count; i++) {
        footprint *other = &all.threads[all.open[i]];
        const bool has_returned = other->was_stale & ~other->stale;
        other->was_stale = other->stale;
        if (has_returned && other->stale && !(other->stale & other->updated)) {
            restored = all.open[i];
            note_near_miss(latest(other), latest(other)->site, 0);
        }
    }
    return restored;
}

size_t windows_end_turn(const schedule_point *stopped_at) {
    const size_t thread = schedule_running();
    footprint *own = &all.threads[thread];
    see_last_write(own);
    all.met = NULL;
    if (schedule_state(thread) == THREAD_READY && own->count > 0 && all.open_count < OPEN_MAX)
        open_window(thread);
    if (stopped_at)
        return NOBODY;
    own->count = own->published = 0;
    own->zeros = own->trail[0] = own->trail[1] = 0;
    own->suspect_calls = excess_over(own->suspect_calls, 1);
    return restored_thread();
}

void windows_begin_turn(size_t thread) {
    for (size_t i = 0; i < all.open_count; i++) {
        if (all.open[i] != thread)
            continue;
        all.open[i] = all.open[--all.open_count];
        all.threads[thread].suspect_calls = all.threads[thread].stale ? SUSPECT_CALLS : 0;
    }
}
