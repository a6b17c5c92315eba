#include "study/bisect/inquiry.h"

#include <math.h>
#include <string.h>

// Of a range that does not build, so many evenly spread commits are tried, and then only its edges.
enum { SPREAD_TRIES = 15, BRANCH_END_TRIES = 3 };

static const char *const STATE_NAMES[] = {"right", "wrong", "unbuilt"};

bool inquiry_stopped(const inquiry *asked) {
    return asked->commits->has_stopped(asked->commits->context);
}

// The earlier run's step, if it answers this question. Otherwise the rest of that run is void.
static json_t *recall(inquiry *asked, json_t *question) {
    json_t *steps = json_member(asked->section, "steps", json_array), *value;
    json_t *step = json_array_get(steps, asked->steps_taken);
    const char *key;
    json_object_foreach (question, key, value)
        step = json_equal(value, json_object_get(step, key)) ? step : NULL;
    asked->steps_taken += step != NULL;
    while (!step && json_array_remove(steps, asked->steps_taken) == 0) {
    }
    return step;
}

static json_t *record(inquiry *asked, json_t *step) {
    if (inquiry_stopped(asked))
        return NULL;
    json_array_append(json_object_get(asked->section, "steps"), step);
    asked->steps_taken++;
    return step;
}

static commit_state state_of(const json_t *step) {
    commit_state found = COMMIT_RIGHT;
    while (found < COMMIT_UNBUILT && !has_text(step, "state", STATE_NAMES[found]))
        found++;
    return found;
}

commit_state inquiry_check_anew(inquiry *asked, const char *commit) {
    if (inquiry_stopped(asked))
        return COMMIT_UNBUILT;
    json_t *question = json_own(json_pack("{ss ss}", "kind", "check", "commit", commit));
    json_t *step = recall(asked, question);
    if (!step) {
        const char *failure = NULL;
        commit_state found = asked->commits->check(asked->commits->context, &failure, commit);
        set_text(question, "state", STATE_NAMES[found]);
        set_text(question, "failure", failure);
        step = record(asked, question);
    }
    g_hash_table_insert(asked->checks, (void *)commit, step);
    return state_of(step);
}

commit_state inquiry_check(inquiry *asked, const char *commit) {
    const json_t *known = g_hash_table_lookup(asked->checks, commit);
    return known && !inquiry_stopped(asked) ? state_of(known) : inquiry_check_anew(asked, commit);
}

const char *inquiry_failure(const inquiry *asked, const char *commit) {
    return get_text(g_hash_table_lookup(asked->checks, commit), "failure");
}

bool inquiry_can_use(inquiry *asked, const char *commit) {
    return inquiry_check(asked, commit) <= (asked->seeks_fault ? COMMIT_WRONG : COMMIT_RIGHT);
}

bool inquiry_race(inquiry *asked, interval *logs, const char *before, const char *after, int effort,
                  race_purpose purpose) {
    if (inquiry_stopped(asked))
        return false;
    json_t *question = json_own(json_pack("{ss ss ss si}", "kind",
                                          purpose == RACE_TO_CONFIRM ? "confirmation" : "race",
                                          "commit", after, "against", before, "effort", effort));
    json_t *step = recall(asked, question);
    interval ratio;
    if (!step) {
        if (asked->commits->race(asked->commits->context, &ratio, before, after, effort, purpose))
            json_object_set_new(question, "ratio", interval_json(ratio));
        step = record(asked, question);
    }
    if (!get_interval(&ratio, step, "ratio") || !is_sane_figure(ratio.low))
        return false;
    *logs = (interval){log(ratio.value), log(ratio.low), log(ratio.high)};
    return true;
}

static bool try_place(inquiry *asked, stretch range, size_t place, bool *tried) {
    bool is_new = place > range.first && place < range.last && !tried[place];
    tried[place] |= is_new;
    return is_new && inquiry_can_use(asked, range.path.items[place]);
}

size_t inquiry_pivot(inquiry *asked, stretch range, bool *tried) {
    size_t length = range.last - range.first;
    if (asked->commits->narrowed && length > 1 && !inquiry_stopped(asked))
        asked->commits->narrowed(length);
    // The middle, then the quarters, and so on.
    for (size_t turn = 1; turn <= SPREAD_TRIES; turn++) {
        size_t parts = (size_t)1 << g_bit_storage(turn);
        size_t place = range.first + (2 * turn - parts + 1) * length / parts;
        if (try_place(asked, range, place, tried))
            return place;
    }
    for (size_t inset = length / (SPREAD_TRIES + 1); inset > 0; inset /= 2) {
        if (try_place(asked, range, range.first + inset, tried))
            return range.first + inset;
        if (try_place(asked, range, range.last - inset, tried))
            return range.last - inset;
    }
    return 0;
}

// Gives whether two usable commits are left.
static bool trim(inquiry *asked, stretch *branch) {
    for (int tries = BRANCH_END_TRIES; branch->first < branch->last && tries > 0; tries--) {
        bool starts = inquiry_can_use(asked, first_of(*branch)),
             ends = inquiry_can_use(asked, last_of(*branch));
        if (starts && ends)
            return true;
        branch->first += !starts;
        branch->last -= !ends;
    }
    return false;
}

bool inquiry_branches(inquiry *asked, stretch **branches, size_t *count, const char *parent,
                      const char *merge) {
    const history *commits = asked->commits;
    text_list tips = commits->parents(commits->context, merge);
    *branches = arena_alloc(tips.count + 1, sizeof **branches);
    *count = 0;
    bool whole = true;
    for (size_t i = 0; i < tips.count; i++) {
        const char *tip = tips.items[i], *fork = commits->fork(commits->context, parent, tip);
        if (fork && strcmp(fork, tip) == 0)
            continue;
        stretch branch =
            stretch_of(fork ? commits->path(commits->context, fork, tip) : (text_list){0});
        if (trim(asked, &branch))
            (*branches)[(*count)++] = branch;
        else
            whole = false;
        whole &= branch.last - branch.first + 1 == branch.path.count;
    }
    return whole;
}

json_t *inquiry_note(inquiry *asked, const char *list, stretch range, const interval *logs,
                     const char *doubt) {
    json_t *notes = json_member(asked->section, list, json_array);
    json_t *note =
        json_own(json_pack("{ss ss}", "commit", last_of(range), "against", first_of(range)));
    set_text(note, "doubt", doubt);
    if (logs)
        json_object_set_new(note, "ratio", interval_json(ratio_of_logs(*logs)));
    size_t place = 0;
    for (interval other; logs && get_interval(&other, json_array_get(notes, place), "ratio") &&
                         other.value > exp(logs->value);)
        place++;
    if (!inquiry_stopped(asked))
        json_array_insert(notes, place, note);
    return note;
}
