// The search for the commits that made a program slower. Every figure here is the logarithm of a
// ratio of times.
#include <math.h>

#include "study/bisect/inquiry.h"

// Each look at a pair takes twice as long as the last.
enum { LOOKS_MAX = 5, PIVOTS_MAX = 3, WITNESSES = 2, MISSES_MAX = 3, INSET_MAX = 4 };
// Beside a known slowdown, another is worth more time if it may be this share of it, or this large.
static const double SHARE_SOUGHT = 1.0 / 3, ALWAYS_SOUGHT = 0.05;
// A smaller step may be one build's luck with its layout, and takes longer to profile.
static const double LARGE_STEP = 0.25;

typedef struct {
    inquiry *asked;
    double floor; // that a slowdown must clear
    int misses;   // steps that did not hold, since the last that did
} search;

static const interval UNKNOWN = {NAN, NAN, NAN};

static double reach_of(interval logs) {
    static const double REACH_MIN = 1e-6;
    return fmax((logs.high - logs.low) / 2, REACH_MIN);
}

// Of two independent measurements of one thing.
static interval pooled(interval a, interval b) {
    if (isnan(a.value))
        return b;
    double weight_a = pow(reach_of(a), -2), weight_b = pow(reach_of(b), -2);
    double centre = (weight_a * a.value + weight_b * b.value) / (weight_a + weight_b),
           reach = 1 / sqrt(weight_a + weight_b);
    return (interval){centre, centre - reach, centre + reach};
}

// Races the two until their ratio is surely over `over` or surely under `under`, or looks run out.
static interval measure(const search *state, stretch pair, double over, double under) {
    interval all = UNKNOWN, seen;
    for (int look = 0; look < LOOKS_MAX && !(all.low > over) && !(all.high < under); look++) {
        if (!inquiry_race(state->asked, &seen, first_of(pair), last_of(pair), 1 << look,
                          RACE_TO_STEER))
            return UNKNOWN;
        all = pooled(all, seen);
    }
    return all;
}

// The size of slowdown that must be ruled out beside one of `known`.
static double sought_beside(const search *state, double known) {
    return fmax(state->floor + LAYOUT_EFFECT, fmin(SHARE_SOUGHT * known, ALWAYS_SOUGHT));
}

static bool is_worth_a_search(const search *state, interval seen, double sought) {
    return seen.low > state->floor ||
           (seen.high >= sought && seen.value > (state->floor + sought) / 2);
}

typedef struct {
    size_t place;
    interval level; // against the first commit of the range
} probe_point;

// A commit well outside the two levels lies in some other change that was later undone, and would
// lead the search there. It is taken only if the next few are no better.
static probe_point choose_pivot(const search *state, stretch range, stretch left, bool *tried,
                                double lower, double upper) {
    probe_point stray = {0};
    double quarter = (upper - lower) / 4, slack = fmax(2 * quarter, state->floor);
    size_t place;
    for (int tries = 0; tries < PIVOTS_MAX && (place = inquiry_pivot(state->asked, left, tried));) {
        probe_point found = {place, measure(state, (stretch){range.path, range.first, place},
                                            lower + quarter, upper - quarter)};
        if (isnan(found.level.value))
            continue;
        if (found.level.low < upper + slack && found.level.high > lower - slack)
            return found;
        stray = stray.place ? stray : found;
        tries++;
    }
    return stray;
}

// To where the time crosses half way from the range's first commit to its last. No usable commit is
// left between the two that it gives.
static stretch narrow(const search *state, stretch range, interval whole) {
    stretch left = range;
    interval levels[2] = {{0, -LAYOUT_EFFECT, LAYOUT_EFFECT}, whole};
    for (;;) {
        bool *tried = arena_alloc(range.path.count, sizeof *tried);
        probe_point pivot =
            choose_pivot(state, range, left, tried, levels[0].value, levels[1].value);
        if (!pivot.place)
            return left;
        bool is_slow = pivot.level.value > (levels[0].value + levels[1].value) / 2;
        *(is_slow ? &left.last : &left.first) = pivot.place;
        interval *side = &levels[is_slow];
        bool agrees = pivot.level.low < side->high && pivot.level.high > side->low;
        *side = agrees ? pooled(*side, pivot.level) : pivot.level;
    }
}

// A real slowdown lasts, while the luck of a layout changes with the next edits. So the commits
// around the step must show it too. If they do not, `step` is widened to the pair that did not.
static bool lasts(const search *state, stretch *step, double size) {
    stretch pair = *step;
    double bar = fmax(state->floor, SHARE_SOUGHT * size);
    for (size_t i = 1; i <= WITNESSES && size < LARGE_STEP; i++) {
        stretch inner = pair;
        if (step->first >= i && inquiry_can_use(state->asked, pair.path.items[step->first - i]))
            pair.first = step->first - i;
        if (step->last + i < pair.path.count &&
            inquiry_can_use(state->asked, pair.path.items[step->last + i]))
            pair.last = step->last + i;
        if ((pair.first != inner.first || pair.last != inner.last) &&
            measure(state, pair, bar / 2, bar).value < bar) {
            *step = pair;
            return false;
        }
    }
    return true;
}

// On fresh races alone, since those that led here were chosen for looking bad. Gives whether it
// added a finding.
static bool confirm(const search *state, stretch step, interval seen, const char *doubt) {
    int effort = seen.value < LARGE_STEP ? 4 : 2;
    bool is_open = true;
    for (int look = 0; look < LOOKS_MAX - 1 && is_open; look++) {
        if (!inquiry_race(state->asked, &seen, first_of(step), last_of(step), effort << look,
                          RACE_TO_CONFIRM))
            break;
        if (seen.high < state->floor)
            return false;
        is_open = seen.low <= state->floor;
    }
    if (seen.value < state->floor)
        return false;
    inquiry_note(state->asked, "findings", step, &seen, is_open && !doubt ? "unconfirmed" : doubt);
    return true;
}

static bool explain(search *state, stretch range, interval whole);

// A merge is to blame only if none of the branches that it brings in is.
static bool blame(search *state, stretch step, interval seen) {
    if (step.last - step.first > 1)
        return confirm(state, step, seen, "skipped");
    stretch *branches;
    size_t count;
    bool cleared = inquiry_branches(state->asked, &branches, &count, first_of(step), last_of(step));
    double sought = sought_beside(state, seen.value), explained = 0;
    for (size_t i = 0; i < count; i++) {
        interval own = measure(state, branches[i], state->floor, sought);
        bool is_slower = is_worth_a_search(state, own, sought);
        cleared &= !is_slower && own.high < fmax(sought, seen.value / 2);
        if (is_slower && explain(state, branches[i], own))
            explained += own.high;
    }
    // A branch is timed on older code, where its share of the time may be quite another.
    return (explained > 0 && explained > SHARE_SOUGHT * seen.low) ||
           confirm(state, step, seen, cleared ? NULL : "branch") || explained > 0;
}

// Of what lies to one side of a step. Gives whether it added a finding.
static bool explain_rest(search *state, stretch rest, double known) {
    if (rest.first >= rest.last)
        return false;
    double sought = sought_beside(state, known);
    interval seen = measure(state, rest, state->floor, sought);
    if (is_worth_a_search(state, seen, sought))
        return explain(state, rest, seen);
    if (seen.high < -sought)
        inquiry_note(state->asked, "recoveries", rest, &seen, NULL);
    else if (!(seen.high < sought))
        inquiry_note(state->asked, "unsettled", rest, isnan(seen.value) ? NULL : &seen, NULL);
    return false;
}

// Finds one step, and then looks to both sides of it. That finds other slowdowns, and also makes up
// for a race that steered wrongly. Gives whether it added a finding.
static bool explain(search *state, stretch range, interval whole) {
    bool found = false;
    if (state->misses < MISSES_MAX) {
        stretch step = narrow(state, range, whole), around = step;
        bool is_whole = step.first == range.first && step.last == range.last;
        interval seen = is_whole ? whole : measure(state, step, state->floor, state->floor);
        bool stands_out = seen.value > state->floor;
        bool is_luck = stands_out && !lasts(state, &around, seen.value);
        found = stands_out && !is_luck && blame(state, step, seen);
        state->misses = found ? 0 : state->misses + 1;
        double known = found ? seen.value : 0;
        found |= explain_rest(state, (stretch){range.path, range.first, around.first}, known);
        found |= explain_rest(state, (stretch){range.path, around.last, range.last}, known);
        if (!found && is_luck && seen.low > state->floor)
            return inquiry_note(state->asked, "findings", step, &seen, "layout");
    }
    return found || (whole.low > state->floor &&
                     inquiry_note(state->asked, "findings", range, &whole, "spread"));
}

// No commit beyond an end can show whether that build was merely lucky or unlucky. So where another
// commit is to blame as well, a small step at an end is not sure.
static void doubt_the_ends(const json_t *section, stretch all) {
    FOR_EACH (finding, section, "findings")
        if (json_array_size(json_object_get(section, "findings")) > 1 &&
            (has_text(finding, "against", first_of(all)) ||
             has_text(finding, "commit", last_of(all))) &&
            log(get_number(json_object_get(finding, "ratio"), "value")) < ALWAYS_SOUGHT &&
            !json_object_get(finding, "doubt"))
            set_text(finding, "doubt", "end");
}

// A lucky layout at one end, or an unlucky one at the other, can hide a small slowdown between
// them. Commits a little further in have other luck. Gives whether it added a finding.
static bool explain_within(search *state, stretch all, double sought) {
    for (size_t step = 1; step <= INSET_MAX && all.first + 2 * step < all.last; step *= 2) {
        stretch inner = {all.path, all.first + step, all.last - step};
        if (!inquiry_can_use(state->asked, first_of(inner)) ||
            !inquiry_can_use(state->asked, last_of(inner)))
            continue;
        interval seen = measure(state, inner, state->floor, sought);
        if (is_worth_a_search(state, seen, sought))
            return explain(state, inner, seen);
    }
    return false;
}

const char *find_slowdowns(inquiry *asked, text_list path, double margin) {
    search state = {asked, log1p(fmax(margin, LAYOUT_EFFECT))};
    double sought = state.floor + LAYOUT_EFFECT / 2;
    interval whole = measure(&state, stretch_of(path), state.floor, sought);
    if (!isnan(whole.value))
        json_object_set_new(asked->section, "ratio", interval_json(ratio_of_logs(whole)));
    bool found = is_worth_a_search(&state, whole, sought)
                     ? explain(&state, stretch_of(path), whole)
                     : whole.high > sought - LAYOUT_EFFECT &&
                           explain_within(&state, stretch_of(path), sought);
    doubt_the_ends(asked->section, stretch_of(path));
    return found ? "slower" : whole.high < sought ? "not slower" : "unsure";
}
